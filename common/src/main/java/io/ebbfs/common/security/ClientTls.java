package io.ebbfs.common.security;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.netty.handler.ssl.SslContext;
import org.jspecify.annotations.Nullable;

/** TLS for a caller's own connections. It reads no certificate until a host needs it. */
public final class ClientTls {
  private final Config config;
  private @Nullable SslContext context;

  public ClientTls(Config config) {
    this.config = config;
  }

  /** Null for a host that is called without TLS. */
  public @Nullable SslContext contextFor(String host) throws EbbException {
    return config.get(Settings.TLS).covers(host) ? context() : null;
  }

  private synchronized SslContext context() throws EbbException {
    if (context == null) {
      context = Tls.build(Tls.forClient(config));
    }
    return context;
  }
}
