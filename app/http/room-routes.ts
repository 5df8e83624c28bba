import type { Request } from 'express';
import { z } from 'zod';
import { choice, integer, optionalText, requiredInteger, requiredText } from '../../shared/params/fields.ts';
import type { Rooms } from '../lab/room/rooms.ts';
import { roomState, tapReply } from '../lab/room/schemas.ts';
import { slides } from '../lab/room/workshop.ts';
import { labParams } from '../lab/schemas.ts';
import { levels } from '../tools/check-file/levels.ts';
import { clientOf } from './client.ts';
import { reach, reachOf } from './reach.ts';
import { type Route, route } from './route.ts';

const inRoom = labParams.extend({ room: requiredText("The room's code.", 16) });
const MEMBER = 'An id that one person uses for all their requests. It is never shown.';
const asMember = inRoom.extend({ member: requiredText(MEMBER, 64) });
const asAnyone = inRoom.extend({ member: optionalText(MEMBER, 64) });
const slide = requiredInteger("The `slide` of the room's state.", 0, slides.length - 1);
const done = z.object({ status: z.literal('ok') });
const DONE = { status: 'ok' } as const;

const opened = z.object({
  room: z.string(),
  token: z.string().describe('The presenter sends it as "Authorization: Bearer TOKEN".'),
  reach,
});

export type OpenedRoom = z.output<typeof opened>;

export function roomRoutes(rooms: Rooms, host: string): Route[] {
  // The token is sent in a header, because URLs are logged.
  const presented = (code: string, request: Request) =>
    rooms.presentedBy(code, request.get('Authorization')?.replace(/^Bearer /, ''));

  const action = <Params extends z.ZodObject>(
    path: string,
    summary: string,
    params: Params,
    act: (params: z.output<Params>, request: Request) => void,
  ) =>
    route({
      path: `/rooms/${path}`,
      methods: ['POST'],
      summary,
      params,
      reply: done,
      handle(given, request) {
        act(given, request);
        return DONE;
      },
    });

  return [
    route({
      path: '/rooms',
      methods: ['POST'],
      summary: 'Opens a workshop room.',
      params: labParams,
      reply: opened,
      handle: (_params, request) => ({ ...rooms.open(clientOf(request)), reach: reachOf(host, request) }),
    }),
    route({
      path: '/rooms/watch',
      methods: ['POST'],
      summary: 'Joins a room, and returns its state, either immediately or after the next change.',
      params: asAnyone.extend({
        for: choice('Whether to wait for a change of slide, or for any change.', ['slide', 'all']),
        after: integer(
          'The `version` that you have. The reply then waits up to 20 s for a newer one.',
          -1,
          -1,
          2 ** 31,
        ),
      }),
      reply: roomState,
      async handle({ room: code, member, after, for: watched }, _request, response) {
        const room = rooms.find(code);
        if (member !== undefined) room.welcome(member);
        const left = new AbortController();
        response.on('close', () => left.abort());
        await room.changes[watched].since(after, left.signal);
        // It may have ended meanwhile.
        return rooms.find(code).state(watched, member);
      },
    }),
    route({
      path: '/rooms/tap',
      methods: ['POST'],
      summary:
        "Sends one request for the room's uncached key. During the countdown, the request waits until the countdown ends.",
      params: asAnyone.extend({ wait: choice('Whether the reply waits for the value.', ['true', 'false']) }),
      reply: tapReply,
      handle({ room, member, wait }, request) {
        const answer = rooms.find(room).tap(member, clientOf(request));
        return wait === 'true' ? answer : { note: 'The request was sent.' };
      },
    }),
    action(
      'vote',
      "Casts or changes a member's prediction.",
      asMember.extend({ slide, option: requiredInteger('The number of the chosen answer, counted from 0.', 0, 9) }),
      (given) => rooms.find(given.room).vote(given.member, given.slide, given.option),
    ),
    action(
      'level',
      "Reports a member's progress in the exercise.",
      asMember.extend({ passed: requiredInteger('How many levels the member has passed.', 0, levels.length) }),
      ({ room, member, passed }) => rooms.find(room).reach(member, passed),
    ),
    action('show', 'The presenter moves to a slide.', inRoom.extend({ slide }), (given, request) =>
      presented(given.room, request).show(given.slide),
    ),
    action('repeat', "The presenter starts this step's round again.", inRoom, ({ room }, request) =>
      presented(room, request).repeat(),
    ),
    action('reset', 'The presenter starts the workshop again.', inRoom, ({ room }, request) =>
      presented(room, request).reset(),
    ),
    action('end', 'The presenter ends the room.', inRoom, ({ room }, request) => rooms.end(presented(room, request))),
  ];
}
