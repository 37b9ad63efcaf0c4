package io.ebbfs.cli.http;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.channel.ChannelPipeline;
import io.netty.handler.timeout.IdleStateHandler;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.net.impl.ConnectionBase;

/** Closes a connection that has had no answer for too long. Vert.x has no call to stop it. */
final class IdleClock {
  private static final String NAME = "idle";

  private IdleClock() {}

  /** Returns what starts it again, from zero. Both are for the connection's own thread. */
  static Runnable stop(HttpConnection connection) {
    ChannelPipeline pipeline = ((ConnectionBase) connection).channel().pipeline();
    long millis = set(pipeline, 0);
    return () -> set(pipeline, millis);
  }

  /** Returns the time that it had. A closed connection has no clock. */
  private static long set(ChannelPipeline pipeline, long millis) {
    if (!(pipeline.get(NAME) instanceof IdleStateHandler clock)) {
      return 0;
    }
    pipeline.replace(clock, NAME, new IdleStateHandler(0, millis, 0, MILLISECONDS));
    return clock.getWriterIdleTimeInMillis();
  }
}
