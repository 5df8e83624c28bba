import express, { type ErrorRequestHandler, type Express, type RequestHandler } from 'express';
import { closest, distance } from 'fastest-levenshtein';
import type { Logger } from 'pino';
import { parseParams } from '../../shared/params/parse.ts';
import { round } from '../../shared/stats/numbers.ts';
import { hostRefusal } from './allowed-hosts.ts';
import { mayBeCrossSite, refuseCrossSite } from './cross-site.ts';
import { addDashboard } from './dashboard.ts';
import { toFailure } from './errors.ts';
import { sendJson } from './json.ts';
import { parseQuery } from './query.ts';
import { methodsOf, PREFIX, type Route } from './route.ts';
import { textBody } from './text-body.ts';

export function createApp(routes: readonly Route[], log: Logger, allowedHosts: readonly string[]): Express {
  const app = express();
  app.disable('x-powered-by');
  app.enable('strict routing');
  app.set('query parser', parseQuery);

  app.use(logRequests(log));
  app.use((request, response, next) => {
    const error = hostRefusal(request.headers.host, allowedHosts);
    return error ? sendJson(response, 403, { error }) : next();
  });
  for (const declared of routes) {
    // Its files are the same for everyone, so a link from any website may open it.
    if (declared.path === '/') addDashboard(app);
    const readBody = declared.body ? [textBody(declared.body.maxBytes)] : [];
    // The prefix and one trailing slash are optional.
    app.all(`{${PREFIX}}${declared.path.replace(/\/$/, '')}{/}`, ...readBody, serve(declared));
  }
  app.use((request, response) => {
    const typed = request.path.replace(PREFIX, '').slice(0, 60);
    const nearest = closest(
      typed,
      routes.map(({ path }) => path),
    );
    const hint =
      typed.length > 4 && distance(typed, nearest) <= 2
        ? `Did you mean ${PREFIX}${nearest}?`
        : `GET ${PREFIX}/ lists all routes.`;
    sendJson(response, 404, { error: `There is no such route. ${hint}`, path: request.path });
  });
  app.use(reportErrors(log));
  return app;
}

function serve(declared: Route): RequestHandler {
  const allowed = methodsOf(declared).includes('GET') ? [...methodsOf(declared), 'HEAD'] : methodsOf(declared);
  return async (request, response) => {
    if (mayBeCrossSite(request.headers)) return refuseCrossSite(request, response);
    if (!allowed.includes(request.method)) {
      response.setHeader('Allow', allowed.join(', '));
      const error = `${request.method} is not allowed here. Use ${methodsOf(declared).join(' or ')}.`;
      return sendJson(response, 405, { error, path: request.path });
    }
    const reply = await declared.handle(parseParams(declared.params, request.query), request, response);
    sendJson(response, 200, reply);
  };
}

function logRequests(log: Logger): RequestHandler {
  return ({ method, url }, response, next) => {
    const startedAt = performance.now();
    // A container's health check would fill the log.
    const level = url.endsWith('/health') ? 'debug' : 'info';
    response.on('finish', () => {
      log[level]({ method, url, status: response.statusCode, ms: round(performance.now() - startedAt) }, 'request');
    });
    next();
  };
}

function reportErrors(log: Logger): ErrorRequestHandler {
  return (error, _request, response, _next) => {
    const { status, body } = toFailure(error);
    if (status === 500) log.error({ err: error }, 'request failed');
    if (body.retry_after_ms !== undefined && !response.headersSent)
      response.setHeader('Retry-After', Math.max(1, Math.ceil(body.retry_after_ms / 1000)));
    sendJson(response, status, body);
  };
}
