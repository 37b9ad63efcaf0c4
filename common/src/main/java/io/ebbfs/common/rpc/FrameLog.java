package io.ebbfs.common.rpc;

import io.grpc.netty.GrpcSslContexts;
import io.netty.util.internal.logging.InternalLogger;
import io.netty.util.internal.logging.InternalLoggerFactory;
import io.netty.util.internal.logging.JdkLoggerFactory;
import io.netty.util.internal.logging.Slf4JLoggerFactory;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * At DEBUG, gRPC has Netty print every frame, and so every token. DEBUG is where Logback starts,
 * and gRPC has no switch for it, so that one logger of Netty's leads nowhere.
 */
final class FrameLog extends InternalLoggerFactory {
  private static final String GRPC = GrpcSslContexts.class.getPackageName() + ".";

  /** Held here, as the JDK forgets the level of a logger that nobody holds. */
  private static final Logger NOWHERE = Logger.getLogger(FrameLog.class.getName());

  private FrameLog() {}

  static void switchOff() {
    NOWHERE.setLevel(Level.OFF);
    setDefaultFactory(new FrameLog());
  }

  @Override
  protected InternalLogger newInstance(String name) {
    return name.startsWith(GRPC)
        ? ((JdkLoggerFactory) JdkLoggerFactory.INSTANCE).newInstance(NOWHERE.getName())
        : ((Slf4JLoggerFactory) Slf4JLoggerFactory.INSTANCE).newInstance(name);
  }
}
