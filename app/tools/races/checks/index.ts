import type { Check } from './check.ts';
import { jitter, stale } from './expiry.ts';
import { fleet } from './fleet.ts';
import { expiredHerd, falsy, herd, otherKeys, secondRead } from './sharing.ts';
import { failure, hungLoad, invalidation } from './trouble.ts';

export const checks = {
  herd,
  'expired-herd': expiredHerd,
  'other-keys': otherKeys,
  failure,
  'second-read': secondRead,
  falsy,
  invalidation,
  'hung-load': hungLoad,
  jitter,
  stale,
  fleet,
} satisfies Record<string, Check>;

export type CheckName = keyof typeof checks;
