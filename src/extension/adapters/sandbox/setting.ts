import type { Confinement } from '../../core/policy';
import type { Custodian } from '../shell/custodian';
import type { Places } from './boundary';

export interface Setting extends Places {
  dist: string;
  bash: string;
  /** The project's package cache. */
  cache: string;
  /** The conversation's output files. */
  outputs: string;
  custodian: Custodian;
  environment(): Promise<Record<string, string>>;
}

export interface Keeper {
  /** `policy` is from the settings and grants, and `widened` adds what holds for this turn. */
  limits(): { policy: Confinement; widened: Confinement };
  ask(host: string, denied: boolean): Promise<boolean>;
  /** News for the person and the model. */
  report(text: string): void;
}
