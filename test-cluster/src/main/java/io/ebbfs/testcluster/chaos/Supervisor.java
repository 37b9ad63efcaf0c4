package io.ebbfs.testcluster.chaos;

import com.google.common.collect.Iterables;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.common.EbbException;
import io.ebbfs.proto.DatanodeReport;
import io.ebbfs.proto.Liveness;
import io.ebbfs.testcluster.Polling;
import io.ebbfs.testcluster.ProcessPair;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Optional;

/** Restarts what has exited, as systemd would, and tells when a member is at work again. */
final class Supervisor implements AutoCloseable {
  private final Lab lab;
  private final Findings findings;
  private final EbbAdmin admin;
  final Pages pages;
  final ProcessPair pair;

  Supervisor(Lab lab, Findings findings) throws EbbException {
    this.lab = lab;
    this.findings = findings;
    this.admin = EbbAdmin.connect(lab.config());
    this.pages = new Pages(lab.config());
    this.pair = new ProcessPair(lab.config());
  }

  /** Only a full disk is a reason to exit. */
  void restartExited() throws IOException {
    for (Member member : lab.members()) {
      synchronized (member) {
        if (member.hasExited()) {
          String lastWords = Iterables.getLast(Files.readAllLines(member.log), "");
          if (member.hasBeenStarved()) {
            findings.did("exits on a full disk", member + ": " + lastWords);
          } else {
            findings.broke(Findings.Check.RECOVERS, "%s exited: %s", member, lastWords);
          }
          member.startIfDown();
        }
      }
    }
  }

  void awaitDatanode(Member datanode) throws IOException, InterruptedException {
    Polling.until(
        datanode + " to report", () -> reportOf(datanode).isPresent() && pages.isHealthy(datanode));
  }

  /** Empty unless a node of that name is live, and has reported. */
  Optional<DatanodeReport> reportOf(Member datanode) throws EbbException {
    return admin.report().getDatanodesList().stream()
        .filter(
            node ->
                node.getAddress().getName().equals(datanode.name)
                    && node.getLiveness() == Liveness.LIVE
                    && node.getReported())
        .findAny();
  }

  ProcessPair.Roles awaitControlPlane() throws IOException, InterruptedException {
    for (Member member : lab.members()) {
      if (member.kind != Member.Kind.DATANODE) {
        Polling.until(member + " to be healthy", () -> pages.isHealthy(member));
      }
    }
    return pair.awaitSteady();
  }

  void awaitAll() throws IOException, InterruptedException {
    awaitControlPlane();
    for (Member datanode : lab.members(Member.Kind.DATANODE)) {
      awaitDatanode(datanode);
    }
  }

  @Override
  public void close() {
    pair.close();
    admin.close();
  }
}
