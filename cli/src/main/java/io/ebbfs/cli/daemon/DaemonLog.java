package io.ebbfs.cli.daemon;

import static io.ebbfs.common.config.Settings.LOG_FILE;
import static io.ebbfs.common.config.Settings.LOG_FILE_SIZE;
import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.Appender;
import ch.qos.logback.core.OutputStreamAppender;
import ch.qos.logback.core.filter.Filter;
import ch.qos.logback.core.spi.FilterReply;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.slf4j.LoggerFactory;
import org.slf4j.bridge.SLF4JBridgeHandler;

/** Decides what a daemon logs, and where. */
final class DaemonLog {
  /** These clients log every failed attempt. Ebb says once what the trouble is. */
  private static final List<String> NOISY =
      List.of(
          "org.apache.curator",
          "org.apache.zookeeper.ClientCnxn",
          "org.apache.zookeeper.ClientCnxnSocket",
          "org.apache.zookeeper.ClientCnxnSocketNetty",
          "org.apache.zookeeper.server.NettyServerCnxnFactory",
          "org.apache.zookeeper.server.ServerCnxnFactory",
          "org.apache.bookkeeper.bookie.ScanAndCompareGarbageCollector",
          "org.apache.bookkeeper.meta",
          "org.apache.bookkeeper.client",
          "org.apache.bookkeeper.proto",
          "org.apache.bookkeeper.util.EventLoopUtil",
          "org.apache.bookkeeper.util.ZkUtils",
          "org.apache.bookkeeper.discover",
          "org.apache.bookkeeper.zookeeper");

  /** A new bookie logs an error with these words, from a logger whose other errors matter. */
  private static final String FIRST_START = "okay if it is the first time starting this bookie";

  private DaemonLog() {}

  /** Takes over all logging in this JVM, gRPC's and that of dying threads too. */
  static void install(Config config, OutputStream stderr) throws EbbException {
    LoggerContext logs = (LoggerContext) LoggerFactory.getILoggerFactory();
    logs.reset();
    configure(logs, config, stderr);
    SLF4JBridgeHandler.removeHandlersForRootLogger();
    SLF4JBridgeHandler.install();
    Logger root = logs.getLogger(Logger.ROOT_LOGGER_NAME);
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, thrown) -> root.error("The thread {} died", thread.getName(), thrown));
  }

  static void configure(LoggerContext logs, Config config, OutputStream stderr)
      throws EbbException {
    Logger root = logs.getLogger(Logger.ROOT_LOGGER_NAME);
    Logger audit = logs.getLogger("audit");
    root.setLevel(Level.WARN);
    audit.setLevel(Level.INFO);
    logs.getLogger("io.ebbfs")
        .setLevel(Level.toLevel(System.getProperty("ebb.log.level"), Level.INFO));
    Level ofLibraries = Level.toLevel(System.getProperty("ebb.log.libraries"), Level.OFF);
    NOISY.forEach(library -> logs.getLogger(library).setLevel(ofLibraries));

    Optional<Path> file = config.get(LOG_FILE);
    long maxBytes = config.get(LOG_FILE_SIZE);
    Appender<ILoggingEvent> log =
        file.isPresent() ? LogFile.open(logs, file.get(), maxBytes) : stream(logs, stderr);
    log.addFilter(new FalseAlarms());
    root.addAppender(log);
    if (file.isPresent()) {
      audit.setAdditive(false);
      audit.addAppender(LogFile.open(logs, auditBeside(file.get()), maxBytes));
    }
  }

  private static Path auditBeside(Path log) {
    return Path.of(log.toString().replaceFirst("\\.log$", "") + "-audit.log");
  }

  private static Appender<ILoggingEvent> stream(LoggerContext logs, OutputStream out) {
    OutputStreamAppender<ILoggingEvent> log = new OutputStreamAppender<>();
    log.setContext(logs);
    log.setEncoder(new LogLine());
    // A PrintStream hides a failed write, after which logback would write nothing more.
    log.setOutputStream(new PrintStream(out, true, UTF_8));
    log.start();
    return log;
  }

  private static final class FalseAlarms extends Filter<ILoggingEvent> {
    @Override
    public FilterReply decide(ILoggingEvent event) {
      return event.getLoggerName().startsWith("org.apache.bookkeeper")
              && event.getFormattedMessage().contains(FIRST_START)
          ? FilterReply.DENY
          : FilterReply.NEUTRAL;
    }
  }
}
