import { useState } from 'preact/hooks';
import type { OpenedRoom } from '../../http/room-routes.ts';
import { asErrorReply, post } from '../api.ts';
import { useStored } from '../stored.ts';
import { type Place, visit } from '../use-place.ts';
import { Attendee } from './attendee.tsx';
import { joinedRoom } from './membership.ts';
import { Presenter } from './presenter.tsx';

export function RoomView({ place }: { place: Place }) {
  const [opened, setOpened] = useStored<OpenedRoom | undefined>('presented-room', undefined);
  const [notice, setNotice] = useState('');
  function onEnd(): void {
    setNotice(
      `Room ${opened?.room} has ended. Either you ended it, it was idle for too long, or the server restarted.`,
    );
    setOpened(undefined);
  }
  const { code = opened ? undefined : joinedRoom() } = place.query;
  if (code) return <Attendee key={code} room={code.trim().toUpperCase()} place={place} />;
  if (opened) return <Presenter key={opened.room} opened={opened} place={place} onEnd={onEnd} />;
  return <Lobby notice={notice} onOpen={setOpened} />;
}

function Lobby({ notice, onOpen }: { notice: string; onOpen(opened: OpenedRoom): void }) {
  const [code, setCode] = useState('');
  const [error, setError] = useState(notice);
  const open = () => post<OpenedRoom>('rooms', {}).then(onOpen, (thrown) => setError(asErrorReply(thrown).error));
  return (
    <div class="lobby">
      <h1>A workshop of one hour</h1>
      <p>
        Everyone predicts, causes a stampede together, and then fixes a cache. Open a room to present it, or to go
        through it alone.
      </p>
      <button type="button" class="primary" onClick={open}>
        Open a room
      </button>
      <p class="error" role="alert">
        {error}
      </p>
      <form
        class="toolbar"
        onSubmit={(event) => {
          event.preventDefault();
          visit('room', { code: code.trim() });
        }}
      >
        <label class="field">
          Or join one by its code
          <input
            value={code}
            required
            autocapitalize="characters"
            autocomplete="off"
            onInput={(event) => setCode(event.currentTarget.value)}
          />
        </label>
        <button type="submit">Join</button>
      </form>
    </div>
  );
}
