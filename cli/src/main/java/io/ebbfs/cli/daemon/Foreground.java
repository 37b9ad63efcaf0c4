package io.ebbfs.cli.daemon;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.net.HostAndPort;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.OnExit;
import io.ebbfs.common.Daemon;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Endpoint;
import io.ebbfs.common.config.Setting;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.security.HostCertificate;
import io.ebbfs.datanode.DataNode;
import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.rocksdb.NativeLibraryLoader;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives this process to one daemon, until a signal stops it or it cannot go on. */
final class Foreground {
  @FunctionalInterface
  interface Starter {
    Daemon start(Config config) throws IOException;
  }

  private static final Logger LOG = LoggerFactory.getLogger(Foreground.class);

  private final Config config;

  private Foreground(Config config) {
    this.config = config;
  }

  /** Readies the JVM's log. */
  static Foreground prepare(Context context) throws IOException {
    Config config = context.config();
    DaemonLog.install(config, context.invocation().stderr());
    return new Foreground(config);
  }

  /** Left to itself, RocksDB unpacks 15 MB into a temporary file that outlives a killed process. */
  Foreground withRocksDb() throws IOException {
    Path dir = Files.createTempDirectory("ebb-rocksdb");
    try {
      NativeLibraryLoader.getInstance().loadLibrary(dir.toString());
      return this;
    } catch (UnsatisfiedLinkError e) {
      throw new IOException(
          "RocksDB's library cannot run from %s (%s); set TMPDIR to a directory that allows it"
              .formatted(dir.getParent(), e.getMessage()));
    } finally {
      MoreFiles.deleteRecursively(dir, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  /** Finds a port that is in use before the daemon has written anything. */
  Foreground checkFree(Setting<HostAndPort> address) throws EbbException {
    return checkFree(config, address);
  }

  Foreground checkFree(Config config, Setting<HostAndPort> address) throws EbbException {
    Endpoint wanted = Endpoint.of(config, address);
    try (ServerSocket probe = new ServerSocket()) {
      probe.bind(wanted.bind());
      return this;
    } catch (IOException e) {
      throw wanted.cannotListen(e);
    }
  }

  void run(String role, Setting<HostAndPort> httpAddress, Starter starter)
      throws IOException, InterruptedException {
    try (WebServer web = WebServer.bind(config, httpAddress);
        Daemon daemon = starter.start(withPort(httpAddress, web));
        TokenHerald herald =
            daemon instanceof DataNode ? new TokenHerald(config, daemon.metrics()) : null;
        OnExit stop = OnExit.run(() -> stop(role, daemon))) {
      if (herald != null) {
        web.countDown("datanode.token.seconds-left", herald::expiry);
      }
      if (usesTls(httpAddress, daemon)) {
        // The servers keep the certificate that they started with, whatever the file holds later.
        Instant expiry = HostCertificate.load(config).expires();
        web.countDown("tls.certificate.seconds-left", () -> expiry);
      }
      web.serve(daemon);
      if (daemon.address().equals(config.get(httpAddress))) {
        // It has no other port, and the setting's host need not be the one that is bound.
        LOG.info("The {} serves HTTP on {}", role, web.url());
      } else {
        LOG.info("The {} listens on {}, and serves HTTP on {}", role, daemon.address(), web.url());
      }
      daemon.ended().get();
    } catch (ExecutionException e) {
      // On stderr, the command's last sentence says it.
      if (!(e.getCause() instanceof EbbException) || config.isSet(Settings.LOG_FILE)) {
        LOG.error("The {} cannot go on", role, e.getCause());
      }
      throw new IOException(e.getCause());
    }
  }

  /**
   * Where any port would do, the daemon learns which it is: a namenode puts it in sign-in links.
   */
  private Config withPort(Setting<HostAndPort> httpAddress, WebServer web) throws EbbException {
    HostAndPort given = config.get(httpAddress);
    return given.getPort() == 0
        ? config.with(
            Map.of(
                httpAddress.key(), HostAndPort.fromParts(given.getHost(), web.port()).toString()))
        : config;
  }

  private boolean usesTls(Setting<HostAndPort> httpAddress, Daemon daemon) throws EbbException {
    return Endpoint.of(config, httpAddress).usesTls()
        || config.get(Settings.TLS).covers(daemon.address().getHost());
  }

  private static void stop(String role, Daemon daemon) {
    daemon.close();
    LOG.info("The {} has stopped", role);
  }
}
