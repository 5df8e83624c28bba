import { encode } from 'uqr';
import { isLoopback } from '../../../shared/system/loopback.ts';
import type { OpenedRoom } from '../../http/room-routes.ts';
import { useStored } from '../stored.ts';

function parseUrl(text: string): URL | undefined {
  try {
    return new URL(text);
  } catch {
    return undefined;
  }
}

function originOf(typed: string): string | undefined {
  const complete = /^https?:\/\//i.test(typed) ? typed : `http://${typed}`;
  const url = parseUrl(complete);
  if (!url) return undefined;
  // A bare address most likely means this same port. One that was written with its scheme is taken as it is.
  if (complete !== typed && !/:\d+\/?$/.test(typed)) url.port = location.port;
  return isLoopback(url.hostname) || url.hostname === '0.0.0.0' ? undefined : url.origin;
}

/** Where the room can reach this server. What the presenter types stays in this browser, and is kept for this room. */
export function useAddress({ room, reach }: OpenedRoom) {
  const [stored, store] = useStored('room-address', { room: '', typed: '' });
  const typed = stored.room === room ? stored.typed : '';
  const known = originOf(location.origin) ?? (reach.hosts[0] && originOf(reach.hosts[0]));
  return {
    typed,
    type: (text: string) => store({ room, typed: text }),
    origin: typed ? originOf(typed.trim()) : known,
  };
}

export type Address = ReturnType<typeof useAddress>;

export const joinUrl = (origin: string, room: string) => `${origin}/join/${room}`;

function QrCode({ text }: { text: string }) {
  const { data, size } = encode(text, { border: 4, ecc: 'M' });
  const squares = data.flatMap((row, y) => row.map((isDark, x) => (isDark ? `M${x} ${y}h1v1h-1z` : '')));
  return (
    <svg class="qr" viewBox={`0 0 ${size} ${size}`} role="img" aria-label="A QR code of that address">
      <rect width={size} height={size} fill="white" />
      <path d={squares.join('')} fill="black" />
    </svg>
  );
}

export function Invitation({
  opened: { room, reach },
  address: { origin, typed, type },
}: {
  opened: OpenedRoom;
  address: Address;
}) {
  return (
    <section class="invitation">
      {origin && <QrCode text={joinUrl(origin, room)} />}
      <div>
        <p>Room {room}</p>
        {origin && <p class="address">{joinUrl(origin, room)}</p>}
        <div class="for-presenter">
          {/* Whatever is typed, unless the page itself came through a proxy. */}
          {reach.loopback_only && !originOf(location.origin) && (
            <p>
              Only this machine can reach the lab, which is fine if you are alone. To rehearse, open{' '}
              <code>{joinUrl(location.origin, room)}</code> in a private window. For a room, start it with{' '}
              <code>node bin/stampede.js serve --host 0.0.0.0</code>
            </p>
          )}
          {!reach.loopback_only && !origin && (
            <p>
              The lab cannot see which address the room should use. Type this machine's address on the room's network.
              Under Docker, also start it with <code>docker compose --env-file room.env up</code>
            </p>
          )}
          <label class="field">
            The address for the room{origin && !typed && ', if this one is wrong'}
            <input
              value={typed}
              list="hosts"
              placeholder="192.168.1.20:8300"
              autocomplete="off"
              aria-invalid={Boolean(typed) && !origin}
              onInput={(event) => type(event.currentTarget.value)}
            />
          </label>
          <datalist id="hosts">
            {reach.hosts.map((host) => (
              <option key={host} value={host} />
            ))}
          </datalist>
          {typed && !origin && (
            <p class="error">
              Other machines cannot reach that address. Type this machine's address on the room's network.
            </p>
          )}
        </div>
      </div>
    </section>
  );
}
