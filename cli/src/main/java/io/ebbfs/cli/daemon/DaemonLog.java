package io.ebbfs.cli.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.classic.spi.ThrowableProxy;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.AppenderBase;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.text.Causes;
import io.ebbfs.common.text.Printable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import org.slf4j.LoggerFactory;
import org.slf4j.bridge.SLF4JBridgeHandler;

/** Writes each event as one line, whatever its message holds. */
final class DaemonLog extends AppenderBase<ILoggingEvent> {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("yyyy-MM-dd'T'HH:mm:ss.SSSX", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  /** These clients log every failed attempt. Ebb says once what the trouble is. */
  private static final List<String> NOISY =
      List.of(
          "org.apache.curator",
          "org.apache.zookeeper.ClientCnxn",
          "org.apache.zookeeper.ClientCnxnSocket",
          "org.apache.zookeeper.server.NIOServerCnxn",
          "org.apache.zookeeper.server.ServerCnxnFactory",
          "org.apache.bookkeeper.bookie.ScanAndCompareGarbageCollector",
          "org.apache.bookkeeper.meta",
          "org.apache.bookkeeper.client",
          "org.apache.bookkeeper.proto",
          "org.apache.bookkeeper.meta",
          "org.apache.bookkeeper.util.EventLoopUtil",
          "org.apache.bookkeeper.bookie.ScanAndCompareGarbageCollector",
          "org.apache.bookkeeper.discover",
          "org.apache.bookkeeper.zookeeper");

  /** A new bookie logs an error with these words, from a logger whose other errors matter. */
  private static final String FIRST_START = "okay if it is the first time starting this bookie";

  private final PrintStream out;

  DaemonLog(OutputStream out) {
    this.out = new PrintStream(out, true, UTF_8);
  }

  /** Takes over all logging in this JVM, gRPC's and that of dying threads too. */
  static void sendTo(OutputStream out) {
    LoggerContext logs = (LoggerContext) LoggerFactory.getILoggerFactory();
    logs.reset();
    DaemonLog appender = new DaemonLog(out);
    appender.setContext(logs);
    appender.start();
    Logger root = logs.getLogger(Logger.ROOT_LOGGER_NAME);
    root.setLevel(Level.WARN);
    root.addAppender(appender);
    logs.getLogger("io.ebbfs")
        .setLevel(Level.toLevel(System.getProperty("ebb.log.level"), Level.INFO));
    Level ofLibraries = Level.toLevel(System.getProperty("ebb.log.libraries"), Level.OFF);
    NOISY.forEach(library -> logs.getLogger(library).setLevel(ofLibraries));
    SLF4JBridgeHandler.removeHandlersForRootLogger();
    SLF4JBridgeHandler.install();
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, thrown) -> root.error("The thread {} died", thread.getName(), thrown));
  }

  @Override
  protected void append(ILoggingEvent event) {
    String logger = event.getLoggerName();
    if (logger.startsWith("org.apache.bookkeeper")
        && event.getFormattedMessage().contains(FIRST_START)) {
      return;
    }
    String line =
        String.join(
            " ",
            TIME.format(event.getInstant()),
            event.getLevel().toString(),
            logger.substring(logger.lastIndexOf('.') + 1) + ":",
            event.getFormattedMessage());
    IThrowableProxy thrown = event.getThrowableProxy();
    out.println(Printable.of(thrown == null ? line : line + ": " + describe(thrown)));
  }

  /** A failure of I/O is told by its words. Anything else is a bug, and its frames are kept. */
  private static String describe(IThrowableProxy thrown) {
    if (thrown instanceof ThrowableProxy proxy && proxy.getThrowable() instanceof IOException e) {
      return e instanceof EbbException expected ? expected.getMessage() : Causes.of(e);
    }
    return String.join(
        " | ", ThrowableProxyUtil.asString(thrown).lines().map(String::strip).toList());
  }
}
