package io.ebbfs.ha.journal;

import com.google.common.io.Closer;
import io.netty.buffer.ByteBufAllocator;
import java.io.IOException;
import org.apache.bookkeeper.bookie.BookieImpl;
import org.apache.bookkeeper.bookie.BookieResources;
import org.apache.bookkeeper.bookie.LedgerDirsManager;
import org.apache.bookkeeper.bookie.LedgerStorage;
import org.apache.bookkeeper.bookie.UncleanShutdownDetectionImpl;
import org.apache.bookkeeper.conf.ServerConfiguration;
import org.apache.bookkeeper.discover.BookieServiceInfo;
import org.apache.bookkeeper.meta.MetadataBookieDriver;
import org.apache.bookkeeper.proto.BookieServer;
import org.apache.bookkeeper.stats.NullStatsLogger;
import org.apache.bookkeeper.stats.StatsLogger;
import org.apache.bookkeeper.util.DiskChecker;

/** Puts a bookie together from BookKeeper's parts, without its cookies and its registration. */
final class EmbeddedBookie {
  private static final StatsLogger NO_STATS = NullStatsLogger.INSTANCE;

  private EmbeddedBookie() {}

  /**
   * Replays the journal and begins to serve.
   *
   * @param parts is given whatever must be closed
   * @param onFailure is run if the bookie stops by itself
   */
  static BookieServer start(ServerConfiguration settings, Closer parts, Runnable onFailure)
      throws Exception {
    ByteBufAllocator allocator = ByteBufAllocator.DEFAULT;
    MetadataBookieDriver metadata = BookieResources.createMetadataDriver(settings, NO_STATS);
    parts.register(metadata::close);
    DiskChecker disk = BookieResources.createDiskChecker(settings);
    LedgerDirsManager dirs = BookieResources.createLedgerDirsManager(settings, disk, NO_STATS);
    for (var dir : dirs.getAllLedgerDirs()) {
      BookieImpl.checkDirectoryStructure(dir);
    }
    LedgerStorage storage =
        BookieResources.createLedgerStorage(
            settings,
            parts.register(metadata.getLedgerManagerFactory().newLedgerManager()),
            dirs,
            dirs,
            NO_STATS,
            allocator);
    BookieImpl bookie =
        new BookieImpl(
            settings,
            null,
            storage,
            disk,
            dirs,
            dirs,
            NO_STATS,
            allocator,
            BookieServiceInfo.NO_INFO) {
          /** A failing bookie would say so, and that one answer would fail the whole append. */
          @Override
          public boolean isReadOnly() {
            return false;
          }
        };
    BookieServer server =
        new BookieServer(
            settings, bookie, NO_STATS, allocator, new UncleanShutdownDetectionImpl(dirs));
    parts.register(server::shutdown);
    server.setExceptionHandler((thread, thrown) -> onFailure.run());
    server.start();
    if (!server.isRunning()) {
      throw new IOException("its journal cannot be replayed");
    }
    return server;
  }
}
