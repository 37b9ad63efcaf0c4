package io.ebbfs.common.security;

import com.codahale.metrics.Counter;
import com.google.common.base.Ascii;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.text.Printable;
import io.ebbfs.common.text.Redacted;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The record of admin actions and refusals: one line each, under the logger "audit". A flood of
 * refusals is summed up once a minute, so that it cannot push the rest out of a rotating log.
 */
public final class Audit {
  private static final Logger LOG = LoggerFactory.getLogger("audit");
  private static final int MAX_TEXT_CHARS = 500;
  private static final Counter REFUSALS = new Counter();

  // Apart, so that strangers cannot hide what the holders of tokens try.
  private static final Ration STRANGERS = ration();
  private static final Ration KNOWN = ration();

  private Audit() {}

  /** All of this process's, whether or not they got a line. */
  public static Counter refusals() {
    return REFUSALS;
  }

  /** Notes an action that was allowed, and how it ended. */
  public static void allowed(Principal who, String from, String action, String outcome) {
    LOG.info("allowed {} {}: {}", caller(who, from), brief(action), brief(outcome));
  }

  /**
   * Notes a refusal.
   *
   * @param who null if the caller has not shown who it is
   */
  public static void refused(
      @Nullable Principal who, String from, String action, EbbException why) {
    REFUSALS.inc();
    if (who == null ? STRANGERS.admits(from) : KNOWN.admits(who.user() + "@" + from)) {
      LOG.warn("refused {} {}: {}", caller(who, from), brief(action), brief(why.getMessage()));
    }
  }

  private static Ration ration() {
    return new Ration(
        System::nanoTime,
        CompletableFuture.delayedExecutor(1, TimeUnit.MINUTES),
        summary -> LOG.warn("refused more in the last minute: {}", summary));
  }

  private static String brief(String text) {
    return Printable.of(Ascii.truncate(Redacted.of(text), MAX_TEXT_CHARS, "..."));
  }

  private static String caller(@Nullable Principal who, String from) {
    return who == null
        ? "from=" + from
        : "user=%s role=%s token=%s from=%s"
            .formatted(who.user(), Principal.nameOf(who.role()), who.tokenId(), from);
  }
}
