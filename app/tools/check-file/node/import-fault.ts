import { Session } from 'node:inspector/promises';
import { type Locate, UncheckableError } from '../uncheckable-error.ts';

interface ExceptionDetails {
  exceptionDetails: { scriptId: string; lineNumber: number };
}

/** Imports a module, and turns Node's import errors into messages that say what to do. */
export async function importOrExplain(url: string, locate: Locate): Promise<{ default?: unknown }> {
  // Node leaves the place out of the stack of an ES module's syntax error, but the inspector knows it.
  const session = new Session();
  const unparsed = new Map<string, string>();
  session.connect();
  session.on('Debugger.scriptFailedToParse', ({ params }) => unparsed.set(params.scriptId, params.url));
  await session.post('Debugger.enable');
  await session.post('Debugger.setSkipAllPauses', { skip: true });

  async function frameOf(error: SyntaxError): Promise<string> {
    // For CommonJS, and for an import that names nothing, the place heads the stack.
    const heading = /^(.+:\d+)\n/.exec(error.stack ?? '');
    if (heading) return `at ${heading[1]}:0`;
    Object.assign(globalThis, { syntaxError: error });
    const { result } = await session.post('Runtime.evaluate', { expression: 'syntaxError' });
    const reply: unknown = await session.post('Runtime.getExceptionDetails', { errorObjectId: result.objectId });
    const { scriptId, lineNumber } = (reply as ExceptionDetails).exceptionDetails;
    return `at ${unparsed.get(scriptId)}:${lineNumber + 1}:0\n${error.stack}`;
  }

  try {
    return await import(url);
  } catch (error) {
    const { code, message } = Object(error) as NodeJS.ErrnoException;
    if (code === 'ERR_UNKNOWN_FILE_EXTENSION' && /"\.[cm]?ts"/.test(message))
      throw new UncheckableError(
        `Node ${process.versions.node} does not load TypeScript. Use Node 22.18 or later, or compile it.`,
      );
    if (code === 'ERR_MODULE_NOT_FOUND')
      throw new UncheckableError(`An import is missing or not installed. ${message}`);
    if (!(error instanceof SyntaxError)) throw error;
    const isCommonJs = /token 'export'|import statement outside a module/.test(message);
    const advice = isCommonJs ? ' If Node is treating the file as CommonJS, change its extension to .mjs.' : '';
    throw new UncheckableError(`It has a syntax error: ${message}.${advice}`, locate(await frameOf(error)));
  } finally {
    session.disconnect();
  }
}
