package io.ebbfs.testcluster.chaos;

import com.google.common.base.Ascii;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.text.Units;
import io.ebbfs.testcluster.ProcessPair;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Harms one member or host at a time, heals it, and waits until it is at work again. One nemesis
 * has the datanodes and another the rest, so together they stay within what three copies survive.
 */
final class Nemesis implements Actor {
  static final String FAULT = "fault: ";

  private enum Harm {
    KILL,
    PAUSE,
    FAIL_OVER,
    FILL,
    ISOLATE,
    CUT,
    CUT_ONE_WAY;

    boolean needsHosts() {
      return this != KILL && this != PAUSE && this != FAIL_OVER;
    }
  }

  private final Lab lab;
  private final Supervisor supervisor;
  private final Findings findings;
  private final Random random;
  private final List<Member> victims;
  private final Set<Member> veterans;
  private final List<Harm> harms;

  /** Veterans are never killed, so that whatever leaks in them adds up. */
  Nemesis(
      Lab lab,
      Supervisor supervisor,
      Findings findings,
      Random random,
      boolean ofDatanodes,
      Set<Member> veterans) {
    this.lab = lab;
    this.supervisor = supervisor;
    this.findings = findings;
    this.random = random;
    this.victims =
        lab.members().stream()
            .filter(member -> (member.kind == Member.Kind.DATANODE) == ofDatanodes)
            .toList();
    this.veterans = veterans;
    this.harms =
        Stream.concat(Stream.of(Harm.KILL), Stream.of(Harm.values()))
            .filter(
                harm ->
                    (lab.hosts.areApart() || !harm.needsHosts())
                        && !(ofDatanodes && harm == Harm.FAIL_OVER))
            .toList();
  }

  @Override
  public void step() throws IOException, InterruptedException {
    Harm harm = Actor.pick(random, harms);
    Member victim =
        Actor.pick(random, victims.stream().filter(member -> suits(harm, member)).toList());
    // Most are over before any timer notices; some outlast a session, and a node's time to die.
    Duration hold =
        Duration.ofMillis(
            random.nextInt(6) == 0 ? random.nextInt(5000, 11_000) : random.nextInt(2500));
    String other = Actor.pick(random, othersThan(victim.host));

    String kind = FAULT + Ascii.toLowerCase(harm.name()).replace('_', ' ');
    switch (harm) {
      case KILL -> during(kind, victim.name, hold, victim::kill, victim::startIfDown);
      case PAUSE ->
          during(kind, victim.name, hold, () -> victim.signal("STOP"), () -> victim.signal("CONT"));
      case FILL -> during(kind, victim.name, hold, victim::fillDisk, victim::freeDisk);
      case FAIL_OVER -> failOver(kind);
      case ISOLATE -> deafen(kind, victim.host, othersThan(victim.host), hold);
      case CUT -> deafen(kind, victim.host, List.of(other), hold);
      case CUT_ONE_WAY ->
          during(
              kind,
              victim.host + " hears nobody",
              hold,
              () -> lab.hosts.cut(victim.host, othersThan(victim.host), /* bothWays= */ false),
              () -> lab.hosts.heal(victim.host));
    }

    if (victim.kind == Member.Kind.DATANODE) {
      supervisor.awaitDatanode(victim);
    } else {
      supervisor.awaitControlPlane();
    }
  }

  private boolean suits(Harm harm, Member member) {
    // A full disk stops a journal node.
    boolean ends =
        harm == Harm.KILL || (harm == Harm.FILL && member.kind == Member.Kind.JOURNALNODE);
    return !(ends && veterans.contains(member)) && (harm != Harm.FILL || member.kind.hasDisk());
  }

  private List<String> othersThan(String host) {
    return Stream.concat(lab.hostNames().stream(), Stream.of(Hosts.CLIENTS))
        .filter(other -> !other.equals(host))
        .toList();
  }

  private void deafen(String kind, String host, List<String> others, Duration hold)
      throws IOException, InterruptedException {
    during(
        kind,
        host + " from " + others,
        hold,
        () -> lab.hosts.cut(host, others, /* bothWays= */ true),
        () -> lab.hosts.heal(host));
  }

  private void during(String kind, String what, Duration hold, Actor harm, Actor heal)
      throws IOException, InterruptedException {
    findings.did(kind, what + " for " + Units.time(hold));
    harm.step();
    Thread.sleep(hold.toMillis());
    heal.step();
  }

  /** The other nemesis may leave the standby a reason to refuse. */
  private void failOver(String kind) throws IOException, InterruptedException {
    ProcessPair.Roles roles = supervisor.awaitControlPlane();
    try {
      supervisor.pair.failOver(roles);
      findings.did(kind, roles.active() + " to " + roles.standby());
    } catch (EbbException e) {
      findings.did("failovers refused", e.getMessage());
    }
  }
}
