package io.ebbfs.namenode.mirroring;

import com.google.common.collect.Lists;
import io.ebbfs.common.text.Lifecycles;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.namenode.history.Rules;
import io.ebbfs.namenode.namespace.BucketPath;
import io.ebbfs.namenode.namespace.Buckets;
import io.ebbfs.proto.Greeting;
import io.ebbfs.proto.MirrorRule;
import io.ebbfs.proto.rows.RuleRow;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What two sites tell each other of their rules, and where those would keep them from agreeing. */
public final class Greetings {
  private Greetings() {}

  public static Greeting of(View view, BucketPath bucket) {
    return Greeting.newBuilder()
        .setSite(Buckets.siteOf(view, bucket))
        .setLifecycle(view.require(Schema.BUCKETS, bucket.bucket()).getLifecycle())
        .addAllRules(Lists.transform(Rules.of(view, bucket.bucket()), RuleRow::getRule))
        .build();
  }

  /** A sentence for each. There are none for a target that mirrors nothing back. */
  static List<String> mismatches(Greeting own, MirrorRule rule, Greeting peer) {
    List<MirrorRule> back =
        peer.getRulesList().stream()
            .filter(each -> each.getTarget().equals(own.getSite()))
            .toList();
    if (back.isEmpty()) {
      return List.of();
    }

    MirrorRule theirs =
        back.stream()
            .filter(each -> each.getPrefix().equals(rule.getPrefix()))
            .findAny()
            .orElse(back.get(0));
    List<String> differences = new ArrayList<>();
    compare(differences, "--prefix", prefixOf(rule), prefixOf(theirs));
    compare(
        differences, "--no-delete-markers", !rule.getDeleteMarkers(), !theirs.getDeleteMarkers());
    compare(differences, "--purges", rule.getPurges(), theirs.getPurges());
    compare(
        differences, "--replica-metadata", rule.getReplicaMetadata(), theirs.getReplicaMetadata());
    compare(
        differences,
        "the lifecycle",
        "'" + Lifecycles.describe(own.getLifecycle()) + "'",
        "'" + Lifecycles.describe(peer.getLifecycle()) + "'");

    List<String> warnings = new ArrayList<>();
    if (!differences.isEmpty()) {
      warnings.add(
          "The rules here and at %s do not match, so the two sites will differ: %s."
              .formatted(rule.getName(), String.join("; ", differences)));
    }
    onlyIn(peer, own)
        .forEach(
            third ->
                warnings.add(
                    "%s also mirrors to its target %s, and this bucket does not; a replica is never shipped on, so add a rule for that site here too."
                        .formatted(rule.getName(), third.getName())));
    onlyIn(own, peer)
        .forEach(
            third ->
                warnings.add(
                    "%s does not mirror to %s as this bucket does; a replica is never shipped on, so add a rule for that site there too."
                        .formatted(rule.getName(), third.getName())));
    return warnings;
  }

  private static String prefixOf(MirrorRule rule) {
    return rule.getPrefix().isEmpty() ? "not set" : rule.getPrefix();
  }

  private static void compare(List<String> differences, String what, boolean here, boolean there) {
    compare(differences, what, here ? "on" : "off", there ? "on" : "off");
  }

  private static void compare(List<String> differences, String what, String here, String there) {
    if (!here.equals(there)) {
      differences.add("%s is %s here and %s there".formatted(what, here, there));
    }
  }

  /** The rules of one site to third sites that the other has no rule for. */
  private static Stream<MirrorRule> onlyIn(Greeting one, Greeting other) {
    return one.getRulesList().stream()
        .filter(rule -> !rule.getTarget().equals(other.getSite()))
        .filter(
            rule ->
                other.getRulesList().stream()
                    .noneMatch(its -> its.getTarget().equals(rule.getTarget())));
  }
}
