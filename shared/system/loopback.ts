/** Whether a host name or an address, as a URL or a socket writes it, can only mean this machine. It looks nothing up. */
export function isLoopback(host: string): boolean {
  return /^(localhost|(::ffff:)?127(\.\d+){3}|\[?::1\]?)$/i.test(host);
}
