import { Push } from '../resp.ts';
import { type Commands, command, matchesGlob } from './command.ts';

type Kind = 'channels' | 'patterns';

const subscribing = (name: string, kind: Kind) =>
  command('subscription', -2, ({ session, unsupported }, ...wanted) => {
    for (const each of wanted) {
      if (/^__key(space|event|\*)/.test(each)) unsupported('keyspace notifications');
      session[kind].add(each);
      session.send(new Push([name, each, session.subscriptions]));
    }
    return undefined;
  });

const unsubscribing = (name: string, kind: Kind) =>
  command('subscription', -1, ({ session }, ...named) => {
    const unwanted = named.length > 0 ? named : [...session[kind]];
    for (const each of unwanted) {
      session[kind].delete(each);
      session.send(new Push([name, each, session.subscriptions]));
    }
    return unwanted.length > 0 ? undefined : new Push([name, null, session.subscriptions]);
  });

export const pubSub: Commands = {
  SUBSCRIBE: subscribing('subscribe', 'channels'),
  PSUBSCRIBE: subscribing('psubscribe', 'patterns'),
  UNSUBSCRIBE: unsubscribing('unsubscribe', 'channels'),
  PUNSUBSCRIBE: unsubscribing('punsubscribe', 'patterns'),
  PUBLISH: command('read', 3, ({ sessions }, channel, message) => {
    let receivers = 0;
    for (const { channels, patterns, send } of sessions) {
      const pushes = [
        ...(channels.has(channel) ? [['message']] : []),
        ...[...patterns].filter((pattern) => matchesGlob(pattern, channel)).map((pattern) => ['pmessage', pattern]),
      ];
      for (const heading of pushes) send(new Push([...heading, channel, message]));
      receivers += pushes.length;
    }
    return receivers;
  }),
};
