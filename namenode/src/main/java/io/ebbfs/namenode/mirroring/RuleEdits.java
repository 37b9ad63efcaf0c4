package io.ebbfs.namenode.mirroring;

import static io.ebbfs.proto.ErrorCode.ALREADY_EXISTS;
import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static io.ebbfs.proto.ErrorCode.REFUSED;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.errorprone.annotations.FormatMethod;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.Limits;
import io.ebbfs.common.security.Routes;
import io.ebbfs.common.text.Units;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.namenode.events.EventLog;
import io.ebbfs.namenode.history.Passes;
import io.ebbfs.namenode.history.Rules;
import io.ebbfs.namenode.namespace.BucketPath;
import io.ebbfs.namenode.namespace.Buckets;
import io.ebbfs.namenode.namespace.Garbage;
import io.ebbfs.proto.AddMirrorRequest;
import io.ebbfs.proto.ChangeMirrorsRequest;
import io.ebbfs.proto.Event;
import io.ebbfs.proto.Greeting;
import io.ebbfs.proto.MirrorPace;
import io.ebbfs.proto.MirrorRule;
import io.ebbfs.proto.Outcome;
import io.ebbfs.proto.Site;
import io.ebbfs.proto.rows.BacklogRow;
import io.ebbfs.proto.rows.BucketRow;
import io.ebbfs.proto.rows.GarbageRow;
import io.ebbfs.proto.rows.RuleRow;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The decisions on operators' calls about mirror rules. */
final class RuleEdits {
  private static final Pattern NAME =
      Pattern.compile("[\\p{L}\\p{N}][\\p{L}\\p{N}\\p{M}_.-]{0,63}");
  private static final MirrorPace DEFAULT_PACE =
      MirrorPace.newBuilder().setLimit(0).setWorkers(16).setLargeWorkers(2).build();

  private final Transaction tx;
  private final BucketPath bucket;
  private final String who;
  private final Outcome.Builder outcome = Outcome.newBuilder();

  RuleEdits(Transaction tx, String bucket, String who) throws EbbException {
    this.tx = tx;
    this.bucket = Buckets.named(tx, bucket);
    this.who = who;
  }

  /** The bucket's rule of that name, or all of them for an empty one. There is at least one. */
  static List<RuleRow> select(View view, BucketPath bucket, String name) throws EbbException {
    List<RuleRow> all = Rules.of(view, bucket.bucket());
    if (all.isEmpty()) {
      throw new EbbException(
          NOT_FOUND, "%s: Is not mirrored; 'ebb mirror add' gives it a target.", bucket);
    }
    List<RuleRow> chosen =
        all.stream().filter(rule -> name.isEmpty() || nameOf(rule).equals(name)).toList();
    if (chosen.isEmpty()) {
      throw new EbbException(
          NOT_FOUND,
          "%s: Has no target '%s'; it has %s.",
          bucket,
          Ascii.truncate(name, 80, "..."),
          all.stream().map(RuleEdits::nameOf).collect(joining(", ")));
    }
    return chosen;
  }

  private static String nameOf(RuleRow rule) {
    return rule.getRule().getName();
  }

  Outcome add(AddMirrorRequest request, Greeting peer) throws EbbException {
    Buckets.checkCaughtUp(tx, bucket);
    List<RuleRow> rules = Rules.of(tx, bucket.bucket());
    RuleRow old =
        rules.stream()
            .filter(rule -> nameOf(rule).equals(request.getRule().getName()))
            .findAny()
            .orElse(null);
    MirrorRule rule = checked(request.getRule(), peer.getSite(), old);
    checkNoOverlap(rules, rule);

    if (old != null && !old.getRule().getTarget().equals(rule.getTarget())) {
      // What the other bucket confirmed says nothing of this one.
      remove(old);
      outcome.addWarnings(
          "%s is another bucket than before, and gets only new changes; run 'ebb mirror resync start %s --target %1$s'."
              .formatted(rule.getName(), bucket));
      old = null;
    }
    RuleRow row = (old == null ? newRule() : old).toBuilder().setRule(rule).clearOutage().build();
    tx.put(Schema.RULES, row.getId(), row);
    tx.put(Schema.PEERS, row.getId(), request.getPeer());
    if (request.getExisting()) {
      checkNotResyncing(row);
      Passes.beginExisting(tx, row.getId());
    }

    record(
        "%s %s to %s, which is %s at %s.",
        old == null ? "Mirroring" : "Changed the mirror of",
        bucket,
        rule.getName(),
        peer.getSite().getBucket(),
        Routes.addresses(request.getPeer().getRoute()));
    BucketRow totals = tx.require(Schema.BUCKETS, bucket.bucket());
    if (CharMatcher.anyOf("*?[{").matchesAnyOf(rule.getPrefix())) {
      outcome.addWarnings(
          "A prefix is no pattern: only paths that begin with just '%s' are shipped."
              .formatted(rule.getPrefix()));
    }
    if (old == null && !request.getExisting() && totals.getVersions() > 0) {
      outcome.addChanges(
          "What it holds already (%s) stays here; --existing ships those that were made here."
              .formatted(Units.count(totals.getVersions(), "version")));
    }
    Greeting own = Greetings.of(tx, bucket);
    return outcome.addAllWarnings(Greetings.mismatches(own, rule, peer)).build();
  }

  private MirrorRule checked(MirrorRule asked, Site target, @Nullable RuleRow old)
      throws EbbException {
    if (!NAME.matcher(asked.getName()).matches()) {
      throw new EbbException(
          INVALID_ARGUMENT,
          "'%s' cannot name a target: use up to 64 letters, digits and _ . -, starting with a"
              + " letter or a digit.",
          Ascii.truncate(asked.getName(), 80, "..."));
    }
    checkNotItself(Buckets.siteOf(tx, bucket), target);
    return asked.toBuilder()
        .setTarget(target)
        .setPrefix(prefixOf(asked.getPrefix()))
        .setPace(merged(old == null ? DEFAULT_PACE : old.getRule().getPace(), asked.getPace()))
        .setPaused(old != null && old.getRule().getPaused())
        .build();
  }

  static void checkNotItself(Site source, Site target) throws EbbException {
    if (source.equals(target)) {
      throw new EbbException(
          REFUSED,
          "%s: The target is this bucket itself; name another cluster, or another bucket.",
          source.getBucket());
    }
  }

  /** It may be written from the bucket down, with or without a slash, or from the root. */
  private String prefixOf(String given) throws EbbException {
    String inside =
        (given + "/").startsWith(bucket.root() + "/")
            ? given.substring(bucket.root().length())
            : given;
    EbbPath path = EbbPath.of("/" + (inside.startsWith("./") ? inside.substring(2) : inside));
    return path.isRoot() ? "" : path + (inside.endsWith("/") ? "/" : "");
  }

  private static MirrorPace merged(MirrorPace old, MirrorPace changes) throws EbbException {
    MirrorPace pace = old.toBuilder().mergeFrom(changes).build();
    if (Math.min(pace.getWorkers(), pace.getLargeWorkers()) < 1
        || Math.max(pace.getWorkers(), pace.getLargeWorkers()) > Limits.MAX_MIRROR_WORKERS
        || pace.getLimit() < 0) {
      throw new EbbException(
          INVALID_ARGUMENT,
          "A target has from 1 to %d workers of each kind, and no negative limit.",
          Limits.MAX_MIRROR_WORKERS);
    }
    return pace;
  }

  private void checkNoOverlap(List<RuleRow> rules, MirrorRule rule) throws EbbException {
    for (MirrorRule other : Lists.transform(rules, RuleRow::getRule)) {
      if (!other.getName().equals(rule.getName())
          && other.getTarget().equals(rule.getTarget())
          && (other.getPrefix().startsWith(rule.getPrefix())
              || rule.getPrefix().startsWith(other.getPrefix()))) {
        throw new EbbException(
            ALREADY_EXISTS,
            "%s: Those paths are mirrored to that bucket already, as the target %s; use that name"
                + " to change the rule.",
            bucket,
            other.getName());
      }
    }
  }

  private RuleRow newRule() throws EbbException {
    if (tx.require(Schema.BUCKETS, bucket.bucket()).getRulesCount()
        == Limits.MAX_MIRRORS_PER_BUCKET) {
      throw new EbbException(
          REFUSED,
          "%s: A bucket has at most %d targets; remove one first.",
          bucket,
          Limits.MAX_MIRRORS_PER_BUCKET);
    }
    long id = tx.next(Counter.LAST_RULE_ID);
    tx.put(
        Schema.BUCKETS,
        bucket.bucket(),
        tx.require(Schema.BUCKETS, bucket.bucket()).toBuilder()
            .addRules(id)
            .setMirrored(true)
            .build());
    tx.put(Schema.BACKLOGS, id, BacklogRow.getDefaultInstance());
    return RuleRow.newBuilder().setId(id).setBucket(bucket.bucket()).build();
  }

  Outcome change(ChangeMirrorsRequest request) throws EbbException {
    for (RuleRow rule : select(tx, bucket, request.getTarget())) {
      switch (request.getChangeCase()) {
        case PAUSED -> pause(rule, request.getPaused());
        case PACE -> setPace(rule, merged(rule.getRule().getPace(), request.getPace()));
        case REMOVE -> remove(rule);
        case RESYNC_OLDER_THAN -> resync(rule, request.getResyncOlderThan());
        case CANCEL_RESYNC -> cancelResync(rule);
        case CHANGE_NOT_SET ->
            throw new EbbException(INVALID_ARGUMENT, "The request names no change.");
      }
    }
    return outcome.build();
  }

  private void pause(RuleRow rule, boolean paused) {
    if (rule.getRule().getPaused() != paused) {
      save(rule, rule.getRule().toBuilder().setPaused(paused));
      record("%s the mirror of %s to %s.", paused ? "Paused" : "Resumed", bucket, nameOf(rule));
    }
  }

  private void setPace(RuleRow rule, MirrorPace pace) {
    save(rule, rule.getRule().toBuilder().setPace(pace));
    record(
        "The mirror of %s to %s has %s, %d for large files, and %s.",
        bucket,
        nameOf(rule),
        Units.count(pace.getWorkers(), "worker"),
        pace.getLargeWorkers(),
        pace.getLimit() == 0 ? "no limit" : "a limit of " + Units.size(pace.getLimit()) + "/s");
  }

  private void save(RuleRow rule, MirrorRule.Builder changed) {
    tx.put(Schema.RULES, rule.getId(), rule.toBuilder().setRule(changed).build());
  }

  private void remove(RuleRow rule) {
    BucketRow row = tx.require(Schema.BUCKETS, bucket.bucket());
    tx.put(
        Schema.BUCKETS,
        bucket.bucket(),
        row.toBuilder()
            .clearRules()
            .addAllRules(Iterables.filter(row.getRulesList(), id -> id != rule.getId()))
            .build());
    tx.delete(Schema.RULES, rule.getId());
    tx.delete(Schema.PEERS, rule.getId());
    long pending = tx.require(Schema.BACKLOGS, rule.getId()).getPending();
    Garbage.begin(
        tx, GarbageRow.newBuilder().setRemovedRule(rule.getId()).setBucket(bucket.bucket()));

    record("Removed the mirror of %s to %s.", bucket, nameOf(rule));
    if (pending > 0) {
      outcome.addWarnings(
          "%s will not get %s that it was owed."
              .formatted(nameOf(rule), Units.count(pending, "change")));
    }
  }

  private void resync(RuleRow rule, long olderThanMillis) throws EbbException {
    if (olderThanMillis < 0) {
      throw new EbbException(INVALID_ARGUMENT, "An age cannot be negative.");
    }
    checkNotResyncing(rule);
    String resetId = UUID.randomUUID().toString();
    Passes.beginResync(
        tx,
        rule.getId(),
        resetId,
        olderThanMillis == 0 ? 0 : Math.max(1, tx.nowMillis() - olderThanMillis));
    record("Started the resync %s of %s to %s.", resetId, bucket, nameOf(rule));
    if (rule.getRule().getPaused()) {
      outcome.addWarnings(
          "%s is paused, so nothing is shipped until 'ebb mirror resume'.".formatted(nameOf(rule)));
    }
  }

  private void checkNotResyncing(RuleRow rule) throws EbbException {
    if (Passes.isResyncing(tx, rule.getId())) {
      throw new EbbException(
          REFUSED,
          "%s: A resync to %s is running; wait for it, or end it with 'ebb mirror resync cancel'.",
          bucket,
          nameOf(rule));
    }
  }

  private void cancelResync(RuleRow rule) {
    if (Passes.isResyncing(tx, rule.getId())) {
      Passes.cancelResync(tx, rule.getId());
      record("Cancelled the resync of %s to %s.", bucket, nameOf(rule));
    }
  }

  @FormatMethod
  private void record(String format, Object... arguments) {
    String what = String.format(Locale.ROOT, format, arguments);
    EventLog.append(tx, who, Event.Kind.MIRROR_CHANGED, bucket.root(), what);
    outcome.addChanges(what);
  }
}
