package io.ebbfs.cli.monitoring;

import static java.util.Map.entry;

import java.util.Map;

/** What each metric means, and which only ever rise. Dropwizard has no place for either. */
final class Catalogue {
  record Entry(boolean isCounter, String help) {}

  private static final Map<String, Entry> BY_NAME =
      Map.ofEntries(
          // Every daemon
          counter("workers.restarts", "Times that a background worker threw, and was run again"),
          counter(
              "audit.refusals",
              "Callers that were turned away, whether or not the audit log has a line"),
          gauge(
              "tls.certificate.seconds-left",
              "Until the certificate that it started with expires, if it uses TLS"),
          gauge("jvm.heap.used.bytes", "Heap in use, garbage included"),
          gauge("jvm.heap.max.bytes", "The most that the heap can grow to"),
          gauge("jvm.direct.used.bytes", "Buffers outside the heap, those kept for reuse included"),
          counter("jvm.gc.seconds", "Time spent collecting garbage"),
          gauge("jvm.threads", "Live threads"),
          counter("process.cpu.seconds", "Processor time used"),
          gauge("process.start.time.seconds", "When it started, since 1970"),
          gauge("process.open.files", "Open files and sockets"),
          gauge("process.max.files", "The most that it may have open"),
          // Namenodes and datanodes
          histogram(
              "rpc.duration.seconds",
              "From a call's headers to its end; for a stream, its whole life"),
          counter("rpc.errors", "Calls that failed or were refused"),
          // Namenodes, journal nodes and ZooKeeper
          gauge("directory.free.bytes", "Free space on the disk of its directory"),
          // Namenodes
          gauge("ha.active", "1 if it is the active, or alone"),
          gauge("safe.mode", "1 while this holds it in safe mode"),
          gauge("monitor.turn.age.seconds", "Since the ReplicationMonitor last began a turn"),
          counter("editlog.syncs", "Batches of edits made durable"),
          counter("copies.done", "Copies that it ordered and that arrived"),
          counter("copied.bytes", "Bytes that those copies moved"),
          counter("copies.failed", "Copies that failed, timeouts included"),
          counter("copies.timed-out", "Copies of which nothing was heard in time"),
          counter("copies.refused", "Copies called off as their target was full or leaving"),
          counter("replicas.verified", "Replicas that were read again for a drain"),
          counter(
              "audit.findings",
              "Blocks that the backstop check found wrongly filed; each is a bug"),
          counter("drains.errors", "Times that the work for one drain threw, and was put off"),
          gauge("namespace.garbage", "Deleted trees and files that wait to be reclaimed"),
          counter("namespace.expired-leases", "Leases that were ended as their writer fell silent"),
          counter("webhooks.delivered", "Webhooks that were acknowledged, if a URL is set"),
          counter("webhooks.failed-tries", "Tries of a webhook that failed"),
          counter("webhooks.abandoned", "Webhooks that were given up"),
          // Namenodes of a pair
          gauge(
              "ha.lag.seconds",
              "Since a standby last had the whole log; up to about 0.2 is normal"),
          gauge("ha.log.position", "Entries of the shared log that it has applied"),
          // The active namenode
          gauge("nodes", "Datanodes that are not removed"),
          gauge("capacity.bytes", "Size of the live nodes that take new replicas"),
          gauge("capacity.used.bytes", "Bytes of replicas on those nodes"),
          gauge("capacity.remaining.bytes", "Room for new replicas on those nodes"),
          gauge("inodes", "Files and directories"),
          gauge("blocks", "Blocks of all files"),
          gauge("blocks.missing", "Blocks with no readable copy"),
          gauge("blocks.corrupt", "Blocks with a bad replica"),
          gauge("queue.blocks", "Blocks that want a copy"),
          gauge("queue.blocked.blocks", "Those of them that cannot get one"),
          gauge("copies.pending", "Copies in flight"),
          gauge("deletions.pending", "Replicas whose delete is queued or unanswered"),
          counter("drains.completed", "Drains that finished, in the life of the cluster"),
          gauge("drains.blocked", "Drains that this holds up"),
          gauge("drain.left.blocks", "Blocks that a drain, or the start of maintenance, waits for"),
          gauge("drain.left.bytes", "Bytes of those blocks"),
          gauge("drain.moved.bytes", "Bytes copied for a drain so far"),
          gauge("drain.eta.seconds", "A drain's time to go, if it can be told"),
          gauge("drain.paused", "1 while a drain is paused"),
          gauge("drain.blocked.blocks", "Blocks of a drain that this holds up"),
          gauge(
              "mirror.workers",
              "Mirror worker processes that have called lately, if there is a mirror"),
          gauge("mirror.pending", "Versions and other changes that a target is owed"),
          gauge("mirror.pending.bytes", "Bytes of those versions"),
          gauge("mirror.failed", "Those of them whose last try failed"),
          gauge("mirror.lag.seconds", "Age of the oldest change that a target is owed"),
          counter("mirror.shipped", "Versions and other changes that a target has confirmed"),
          counter("mirror.shipped.bytes", "Bytes that were sent for those"),
          gauge("mirror.paused", "1 while a mirror is paused"),
          gauge("mirror.outage", "1 while a target is owed something and takes nothing"),

          // Mirror workers
          gauge("mirror.tasks.running", "Versions and other changes that it is shipping"),
          counter("mirror.tasks.done", "Those that a target has confirmed to it"),
          counter("mirror.tasks.failed", "Its tries that failed"),
          counter("mirror.sent.bytes", "Bytes that it has sent to targets"),

          // The active of a pair
          gauge("log.journal-nodes", "Journal nodes that answer"),
          gauge("log.ledgers", "Ledgers in the shared log"),
          gauge(
              "log.under-replicated-ledgers",
              "Ledgers not known to be whole on three journal nodes that answer"),
          gauge("log.bytes", "Size of the shared log"),
          // Datanodes
          gauge("disk.failed", "1 if the disk is out of service"),
          gauge("disk.capacity.bytes", "What a disk in service may hold"),
          gauge("disk.used.bytes", "Bytes of its replicas"),
          gauge("disk.remaining.bytes", "Its room for new replicas"),
          gauge("reserved.bytes", "Space promised to writes and copies; 0 when idle"),
          counter("read.bytes", "Bytes sent to readers"),
          counter("written.bytes", "Bytes taken from writers"),
          counter("transfer.sent.bytes", "Bytes of copies sent to other datanodes"),
          counter("transfer.received.bytes", "Bytes of copies taken from other datanodes"),
          counter("transfer.failures", "Copies that it could not send"),
          counter("scanned.bytes", "Bytes that the scanner has passed, if it is on"),
          counter("verified.bytes", "Bytes that were read again on request and found sound"),
          counter("replicas.corrupt", "Times that a replica was found bad"),
          counter("syncs", "Syncs of files, directories and indexes"),
          counter("compactions", "Segments compacted"),
          counter("heartbeats", "Heartbeats sent"),
          counter("commands.refused", "Commands of a deposed namenode that it refused"),
          gauge("datanode.token.seconds-left", "Until its token expires"),
          // ZKFCs
          gauge("zkfc.latch.held", "1 while it holds the latch for its namenode"),
          gauge("zkfc.namenode.healthy", "1 while its namenode passes the health check"),
          gauge("zkfc.zookeeper.connected", "1 while it is connected to ZooKeeper"),
          counter("zkfc.takeovers", "Times that it made its namenode the active"),
          counter("zkfc.takeovers.failed", "Times that it tried to and could not"),
          counter("zkfc.checks.unanswered", "Health checks that got no answer"),
          // Journal nodes
          gauge("journal.registered", "1 while ZooKeeper lists it"),
          // ZooKeeper
          gauge("zookeeper.connections", "Open connections"));

  private Catalogue() {}

  /** One that is not listed is still served, as a gauge with no help. */
  static Entry of(String name) {
    return BY_NAME.getOrDefault(name, new Entry(false, ""));
  }

  private static Map.Entry<String, Entry> counter(String name, String help) {
    return entry(name, new Entry(true, help));
  }

  private static Map.Entry<String, Entry> gauge(String name, String help) {
    return entry(name, new Entry(false, help));
  }

  private static Map.Entry<String, Entry> histogram(String name, String help) {
    return entry(name, new Entry(false, help));
  }
}
