package io.ebbfs.cli.cluster;

import static io.ebbfs.proto.ErrorCode.IO_ERROR;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.text.Units;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Ends daemons, and returns when they have exited. */
public final class Stopper {
  private static final Duration PATIENCE = Duration.ofSeconds(15);
  private static final Duration PAUSE = Duration.ofMillis(10);
  private static final List<Set<Role>> WAVES =
      List.of(
          Set.of(Role.NAMENODE, Role.ZKFC, Role.DATANODE, Role.MIRROR_WORKER),
          Set.of(Role.JOURNALNODE),
          Set.of(Role.ZOOKEEPER));

  private Stopper() {}

  /** Asks them to stop, each before what it relies on, and kills those that do not. */
  static void stop(List<Member> members, Console console) throws EbbException {
    for (Set<Role> wave : WAVES) {
      stopTogether(
          members.stream().filter(member -> wave.contains(member.role())).toList(), console);
    }
  }

  private static void stopTogether(List<Member> members, Console console) throws EbbException {
    for (Member member : members) {
      member.process().ifPresent(ProcessId::terminate);
    }
    List<Member> stuck = awaitExit(members);
    for (Member member : stuck) {
      console.warn(member.name() + " did not stop in " + Units.time(PATIENCE) + "; killing it.");
    }
    kill(stuck);
  }

  public static void kill(List<Member> members) throws EbbException {
    for (Member member : members) {
      member.process().ifPresent(ProcessId::kill);
    }
    List<Member> stuck = awaitExit(members);
    if (!stuck.isEmpty()) {
      throw new EbbException(
          IO_ERROR,
          "%s outlives SIGKILL; check that it is yours and that its disk answers.",
          stuck.get(0).name());
    }
  }

  /** Returns those that are still running. */
  private static List<Member> awaitExit(List<Member> members) throws EbbException {
    Stopwatch waiting = Stopwatch.createStarted();
    List<Member> running = new ArrayList<>();
    for (Member member : members) {
      while (member.isRunning() && waiting.elapsed().compareTo(PATIENCE) < 0) {
        Uninterruptibles.sleepUninterruptibly(PAUSE);
      }
      if (member.isRunning()) {
        running.add(member);
      }
    }
    return running;
  }
}
