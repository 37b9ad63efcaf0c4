package io.ebbfs.namenode.replication;

import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.proto.ReplicaChange;
import io.ebbfs.proto.ReplicaChange.Kind;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.OptionalLong;

/** A block's pipeline, and what its members have said of their replicas since closing them. */
final class OpenBlock {
  private final List<Datanode> members;
  private final Map<Datanode, ReplicaChange> answers = new HashMap<>();

  OpenBlock(List<Datanode> members) {
    this.members = members;
  }

  void answered(Datanode member, ReplicaChange answer) {
    answers.put(member, answer);
  }

  void forgetAnswer(Datanode member) {
    answers.remove(member);
  }

  /** The length that the member reported, or 0. */
  long lengthOn(Datanode member) {
    return answers.getOrDefault(member, ReplicaChange.getDefaultInstance()).getLength();
  }

  List<Datanode> silentMembers() {
    return members.stream().filter(member -> !answers.containsKey(member)).toList();
  }

  /**
   * A length to seal at that is not below what was acknowledged, if the answers allow one.
   *
   * @param impatient whether live members have had long enough to answer
   */
  OptionalLong agreedLength(boolean impatient) {
    List<Datanode> silent = silentMembers();
    LongSummaryStatistics intact = lengths(Kind.STORED);
    if (intact.getCount() > 0) {
      // An acknowledgement needs every member, so each intact replica holds all that was
      // acknowledged, and now stops any more. The shortest leaves the most replicas good.
      return impatient || silent.stream().noneMatch(Datanode::isLive)
          ? OptionalLong.of(intact.getMin())
          : OptionalLong.empty();
    }
    // Those that answered may have lost bytes, so one that may yet come back is waited for.
    if (!silent.stream().allMatch(Datanode::isDead)) {
      return OptionalLong.empty();
    }
    for (Kind damaged : List.of(Kind.SALVAGED, Kind.CORRUPT)) {
      if (lengths(damaged).getCount() > 0) {
        return OptionalLong.of(lengths(damaged).getMax());
      }
    }
    // One member's "I have nothing" may be a lost disk. It does not write off another's bytes.
    return silent.isEmpty() || answers.size() >= 2 ? OptionalLong.of(0) : OptionalLong.empty();
  }

  private LongSummaryStatistics lengths(Kind kind) {
    return answers.values().stream()
        .filter(answer -> answer.getKind() == kind)
        .mapToLong(ReplicaChange::getLength)
        .summaryStatistics();
  }
}
