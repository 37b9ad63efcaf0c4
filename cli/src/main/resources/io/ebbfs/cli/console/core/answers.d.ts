// What the console reads of the answers of /admin/v1. openapi.json describes all of them.

export interface Session {
  user: string;
  role: "admin" | "viewer";
  expiresAt: string;
}

export interface Space {
  usedBytes: number;
  remainingBytes: number;
}

export type AdminState =
  | "NORMAL"
  | "READ_ONLY"
  | "DECOMMISSION_INPROGRESS"
  | "DECOMMISSIONED"
  | "ENTERING_MAINTENANCE"
  | "IN_MAINTENANCE"
  | "REMOVED";

export interface Datanode extends Space {
  id: string;
  name: string;
  address: string;
  rack: string;
  pool: string;
  liveness: "LIVE" | "STALE" | "DEAD";
  adminState: AdminState;
  blocks: number;
  failedDisks: number;
}

export interface Report extends Space {
  clusterId: string;
  safeMode: boolean;
  safeModeReason: string | null;
  blocks: number;
  neededReplications: number;
  pendingReplications: number;
  missingBlocks: number;
  blocksWithCorruptReplicas: number;
  datanodes: Datanode[];
  warnings: string[];
}

export interface Namenodes {
  servedBy: string;
  namenodes: { id: string; address: string; state: "active" | "standby" | "unreachable" }[];
}

export interface Pool extends Space {
  name: string;
  state: "ACTIVE" | "PENDING";
  weight: number;
  share: number;
  nodes: number;
  nodesInService: number;
}

export interface Blocked {
  reason: string;
  blocks: number;
  files: string[];
  remedy: string;
}

export interface Drain {
  node: string;
  id: string;
  replaced: boolean;
  state: AdminState;
  paused: boolean;
  startedBy: "command" | "hosts-file";
  startedAt: string;
  finishedAt: string | null;
  maintenanceEndsAt: string | null;
  blocksTotal: number;
  blocksLeft: number;
  bytesTotal: number;
  bytesLeft: number;
  bytesPerSecond: number;
  etaSeconds: number | null;
  limit: number | null;
  verify: boolean;
  blocksToVerify: number;
  failedCopies: number;
  blocked: Blocked[];
}

export interface Drains {
  drains: Drain[];
  clusterLimit: number | null;
  warnings: string[];
}

export interface DrainRequest {
  targets: string[];
  mode?: "readonly";
  limit?: string;
  verify?: boolean;
  force?: boolean;
}

export interface NodeFill {
  node: string;
  rack: string;
  pool: string;
  spaceBytes: number;
  usedBytes: number;
  usedBytesAfter: number;
}

export interface AffectedPolicy {
  path: string;
  pools: Record<string, number>;
  strict: boolean;
  bytes: number;
  refusesWrites: boolean;
}

export interface Forecast {
  nodes: string[];
  nodeIds: string[];
  canFinish: boolean;
  refusal: string | null;
  blocksToMove: number;
  bytesToMove: number;
  estimatedSeconds: number | null;
  estimateBasis: string;
  racksLost: string[];
  remaining: NodeFill[];
  policies: AffectedPolicy[];
  blocked: Blocked[];
  warnings: string[];
}

export interface Explanation {
  summary: string[];
  blocks: {
    id: string;
    path: string;
    state: string;
    candidates: { node: string; couldTake: boolean; why: string }[];
    remedy: string;
  }[];
}

export interface Outcome {
  changes: string[];
  warnings: string[];
}

export interface Verdict {
  answer: "YES" | "NO" | "CANNOT_TELL";
  reasons: string[];
  files: string[];
}

export interface AdminEvent {
  id: number;
  when: string;
  who: string;
  kind: string;
  target: string | null;
  what: string;
}

export interface FileStatus {
  path: string;
  type: "file" | "directory";
  length: number;
  replication: number;
  blockSize: number;
  modified: string;
  owner: string;
  group: string;
  mode: string;
  open: boolean;
}

export interface Listing {
  status: FileStatus;
  entries: FileStatus[];
  more: boolean;
}

export interface Block {
  id: string;
  offset: number;
  length: number;
  open: boolean;
  replicas: { node: string; rack: string; pool: string }[];
}

export interface Blocks {
  blocks: Block[];
  nextOffset: number | null;
}

export interface Bucket {
  path: string;
  versions: number;
  bytes: number;
  targets: string[];
}

export interface MirrorPass {
  state: "RUNNING" | "COMPLETED" | "CANCELLED";
  total: number;
  examined: number;
  shipped: number;
  skipped: number;
}

export interface Mirror {
  bucket: string;
  target: string;
  address: string;
  targetBucket: string;
  state: "CAUGHT_UP" | "SHIPPING" | "FAILING" | "PAUSED";
  limit: number | null;
  pending: number;
  pendingBytes: number;
  inFlight: number;
  lagSeconds: number;
  bytesPerSecond: number;
  shipped: number;
  shippedBytes: number;
  failed: number;
  outage: string | null;
  failures: { path: string; versionId: string; cause: string }[];
  existing: MirrorPass | null;
  resync: MirrorPass | null;
}

export interface Mirrors {
  workerProcesses: number;
  mirrors: Mirror[];
}
