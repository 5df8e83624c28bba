// The pool loads its entry with require(). Node 20 aborts the whole process if a thread is stopped while it is
// requiring an ES module, as on Ctrl-C, so the real entry is imported from here.

export = async (task: unknown) => (await import('./worker.ts')).runTask(task as import('./worker.ts').Task);
