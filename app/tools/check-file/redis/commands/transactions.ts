import { NULL_ARRAY, OK, RespError, type Words } from '../resp.ts';
import type { Session } from '../session.ts';
import { type Commands, command } from './command.ts';

function unwatch(session: Session) {
  session.watched.clear();
  session.hasWatchedKeyChanged = false;
  return OK;
}

function endTransaction(session: Session, name: string) {
  const { transaction, hasWatchedKeyChanged } = session;
  if (!transaction) throw new RespError(`ERR ${name} without MULTI`);
  session.transaction = undefined;
  unwatch(session);
  return { ...transaction, hasWatchedKeyChanged };
}

/** The reply to a command that was refused before it could run or be queued. */
export function refuse(session: Session, [name]: Words, why: RespError): RespError {
  if (session.transaction) session.transaction.isDoomed = true;
  if (name.toUpperCase() !== 'EXEC') return why;
  session.transaction = undefined;
  unwatch(session);
  return new RespError(`EXECABORT Transaction discarded because of: ${why.message.replace('ERR ', '')}`);
}

export const transactions: Commands = {
  MULTI: command('transaction', 1, ({ session }) => {
    if (session.transaction) throw new RespError('ERR MULTI calls can not be nested');
    session.transaction = { commands: [], isDoomed: false };
    return OK;
  }),
  EXEC: command('transaction', 1, ({ session, keyspace, call }) => {
    // A key that has expired since WATCH has changed, and a look reveals that.
    for (const key of session.watched) keyspace.get(key);
    const { commands, isDoomed, hasWatchedKeyChanged } = endTransaction(session, 'EXEC');
    if (isDoomed) throw new RespError('EXECABORT Transaction discarded because of previous errors.');
    return hasWatchedKeyChanged ? NULL_ARRAY : commands.map((words) => call(words, 'transaction'));
  }),
  DISCARD: command('transaction', 1, ({ session }) => {
    endTransaction(session, 'DISCARD');
    return OK;
  }),
  WATCH: command('transaction', -2, ({ session, keyspace }, ...keys) => {
    if (session.transaction) throw new RespError('ERR WATCH inside MULTI is not allowed');
    for (const key of keys) {
      // One that had expired already has not changed.
      keyspace.get(key);
      session.watched.add(key);
    }
    return OK;
  }),
  UNWATCH: command('read', 1, ({ session }) => unwatch(session)),
};
