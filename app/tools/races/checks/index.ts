import type { Check } from './check.ts';
import { expiredHerd } from './expired-herd.ts';
import { failure } from './failure.ts';
import { falsy } from './falsy.ts';
import { fleet } from './fleet.ts';
import { herd } from './herd.ts';
import { hungLoad } from './hung-load.ts';
import { invalidation } from './invalidation.ts';
import { jitter } from './jitter.ts';
import { otherKeys } from './other-keys.ts';
import { secondRead } from './second-read.ts';
import { stale } from './stale.ts';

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
