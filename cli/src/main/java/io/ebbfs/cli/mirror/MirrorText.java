package io.ebbfs.cli.mirror;

import com.google.common.base.Ascii;
import io.ebbfs.cli.shell.Labels;
import io.ebbfs.common.text.Units;
import io.ebbfs.proto.MirrorList;
import io.ebbfs.proto.MirrorPass;
import io.ebbfs.proto.MirrorStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Words for the state of a mirror. */
final class MirrorText {
  private MirrorText() {}

  static String headline(MirrorStatus mirror) {
    return "%s to %s: %s"
        .formatted(
            mirror.getBucket(),
            mirror.getRule().getName(),
            Ascii.toLowerCase(MirrorState.of(mirror).name()).replace('_', ' '));
  }

  static List<String> details(MirrorStatus mirror) {
    List<String> lines = new ArrayList<>();
    if (mirror.getPending() > 0) {
      lines.add("Backlog: " + backlog(mirror));
    }
    lines.add(
        "Shipped: %s, %s"
            .formatted(
                Units.count(mirror.getShipped(), "change"), Units.size(mirror.getShippedBytes())));
    if (mirror.hasExisting() && mirror.getExisting().getState() == MirrorPass.State.RUNNING) {
      lines.add("Existing versions: " + progress(mirror.getExisting()));
    }
    resync(mirror).ifPresent(lines::add);
    lines.addAll(troubles(mirror));
    return lines;
  }

  static String backlog(MirrorStatus mirror) {
    long limit = mirror.getRule().getPace().getLimit();
    return "%s, %s; lag %s; %d in flight at %s%s"
        .formatted(
            Units.count(mirror.getPending(), "change"),
            Units.size(mirror.getPendingBytes()),
            Units.time(Duration.ofMillis(mirror.getLagMillis())),
            mirror.getInFlight(),
            Labels.rate(mirror.getBytesPerSecond()),
            limit == 0 ? "" : ", of at most " + Labels.rate(limit));
  }

  static Optional<String> resync(MirrorStatus mirror) {
    if (!mirror.hasResync()) {
      return Optional.empty();
    }
    MirrorPass pass = mirror.getResync();
    return Optional.of(
        "Resync %s, started %s, is %s: %s"
            .formatted(
                pass.getResetId(),
                Labels.time(pass.getStartedMillis()),
                Ascii.toLowerCase(pass.getState().name()),
                progress(pass)));
  }

  private static String progress(MirrorPass pass) {
    return String.format(
        Locale.ROOT,
        "looked at %,d of %s; shipped %,d (%s); %,d there already",
        pass.getExamined(),
        Units.count(pass.getTotal(), "version"),
        pass.getShipped(),
        Units.size(pass.getShippedBytes()),
        pass.getSkipped());
  }

  /** What holds it up, and what would free it. */
  static List<String> troubles(MirrorStatus mirror) {
    List<String> lines = new ArrayList<>();
    if (mirror.getRule().getPaused()) {
      lines.add(
          "Nothing is shipped to %s until 'ebb mirror resume'."
              .formatted(mirror.getRule().getName()));
    }
    if (!mirror.getOutage().isEmpty()) {
      lines.add("Failed, and retried every few seconds: " + mirror.getOutage());
    } else if (mirror.getFailed() > 0) {
      lines.add(
          "Failed, and being retried: %s".formatted(Units.count(mirror.getFailed(), "change")));
      mirror
          .getFailuresList()
          .forEach(
              failure -> lines.add("  %s: %s".formatted(failure.getPath(), failure.getCause())));
    }
    return lines;
  }

  static Optional<String> lackOfWorkers(MirrorList list) {
    return list.getWorkers() > 0
        ? Optional.empty()
        : Optional.of(
            "No mirror worker has called in the last few seconds, so nothing is shipped; start one"
                + " with 'ebb mirror-worker'.");
  }
}
