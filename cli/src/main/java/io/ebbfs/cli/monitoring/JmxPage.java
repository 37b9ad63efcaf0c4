package io.ebbfs.cli.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ebbfs.common.Daemon;
import io.ebbfs.common.EbbException;
import org.jspecify.annotations.Nullable;

/** The body of {@code /jmx}, which is JSON. */
public final class JmxPage {
  private JmxPage() {}

  /** May block. */
  public static byte[] of(Daemon daemon, @Nullable String qry, @Nullable String get)
      throws EbbException {
    return "{\"beans\":[]}\n".getBytes(UTF_8);
  }
}
