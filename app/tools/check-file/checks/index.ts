import type { Check } from './check.ts';
import { expiredHerd } from './expired-herd.ts';
import { expiryRace } from './expiry-race.ts';
import { failure } from './failure.ts';
import { falsy } from './falsy.ts';
import { fleet } from './fleet.ts';
import { herd } from './herd.ts';
import { hungLoad } from './hung-load.ts';
import { fleetInvalidation, invalidation } from './invalidation.ts';
import { jitterCheck } from './jitter.ts';
import { lockExpiry, lockOwner } from './lock.ts';
import { otherKeys } from './other-keys.ts';
import { outage } from './outage.ts';
import { secondReadCheck } from './second-read.ts';
import { stale } from './stale.ts';
import { failedWrite, lateWrite } from './writes.ts';

export const checks = {
  herd,
  'expired-herd': expiredHerd,
  'other-keys': otherKeys,
  failure,
  'second-read': secondReadCheck,
  falsy,
  invalidation,
  'expiry-race': expiryRace,
  'failed-write': failedWrite,
  'lock-owner': lockOwner,
  'hung-load': hungLoad,
  jitter: jitterCheck,
  stale,
  fleet,
  'lock-expiry': lockExpiry,
  'fleet-invalidation': fleetInvalidation,
  'late-write': lateWrite,
  outage,
} satisfies Record<string, Check>;

export type CheckName = keyof typeof checks;
