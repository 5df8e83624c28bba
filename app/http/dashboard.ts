import { readdirSync, readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import type { Express } from 'express';
import { packageFile } from '../../shared/system/package-file.ts';
import { PREFIX } from './route.ts';

const HEADERS = {
  'Content-Security-Policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'X-Content-Type-Options': 'nosniff',
  'Cache-Control': 'no-cache',
};

/** The exercise's worker alone may run the code that a person typed. It can reach nothing, not even this server. */
const WORKER_HEADERS = { ...HEADERS, 'Content-Security-Policy': "default-src 'none'; script-src blob:" };

/** Serves the bundle from memory, by its exact file names: no request can name a path. */
export function addDashboard(app: Express): void {
  const root = packageFile('dist/web');
  const page = readFileSync(join(root, 'index.html'));

  // A browser asks for HTML by name. curl takes anything, and so gets the JSON index.
  app.get(`{${PREFIX}}{/}`, (request, response, next) => {
    response.vary('Accept');
    if (request.accepts(['json', 'html']) === 'html') response.set(HEADERS).type('html').send(page);
    else next();
  });
  // Short enough to read off a projector.
  app.get('/join/:code', (request, response) =>
    response.redirect(`/#/room?code=${encodeURIComponent(request.params.code)}`),
  );
  for (const name of readdirSync(join(root, 'assets'))) {
    const content = readFileSync(join(root, 'assets', name));
    const headers = name.startsWith('checker.worker-') ? WORKER_HEADERS : HEADERS;
    // A name with a hash never changes its content, and the exercise then outlasts a bad network.
    const caching = /-[\w-]{8}\./.test(name) ? { 'Cache-Control': 'max-age=31536000, immutable' } : {};
    app.get(
      `${PREFIX}/assets/${name}`,
      (_request, response) =>
        void response
          .set({ ...headers, ...caching })
          .type(extname(name))
          .send(content),
    );
  }
}
