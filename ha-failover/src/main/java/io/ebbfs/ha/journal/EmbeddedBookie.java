package io.ebbfs.ha.journal;

import com.google.common.io.Closer;
import io.ebbfs.ha.daemon.Internals;
import io.ebbfs.ha.zookeeper.BookKeeperSession;
import io.ebbfs.ha.zookeeper.Quorum;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;
import io.netty.handler.flush.FlushConsolidationHandler;
import io.netty.util.concurrent.ImmediateEventExecutor;
import java.io.IOException;
import org.apache.bookkeeper.bookie.Bookie;
import org.apache.bookkeeper.bookie.BookieImpl;
import org.apache.bookkeeper.bookie.BookieResources;
import org.apache.bookkeeper.bookie.LedgerDirsManager;
import org.apache.bookkeeper.conf.ServerConfiguration;
import org.apache.bookkeeper.discover.BookieServiceInfo;
import org.apache.bookkeeper.meta.LedgerManagerFactory;
import org.apache.bookkeeper.proto.BookieProtoEncoding;
import org.apache.bookkeeper.proto.BookieRequestHandler;
import org.apache.bookkeeper.proto.BookieRequestProcessor;
import org.apache.bookkeeper.stats.NullStatsLogger;
import org.apache.bookkeeper.stats.StatsLogger;
import org.apache.bookkeeper.util.ByteBufList;
import org.apache.bookkeeper.util.DiskChecker;

/** A bookie made of BookKeeper's parts, without its cookies, its registration and its server. */
final class EmbeddedBookie {
  private static final StatsLogger NO_STATS = NullStatsLogger.INSTANCE;
  private static final int LENGTH_BYTES = 4;
  private static final int MOST_UNFLUSHED_REPLIES = 1024;

  private final ServerConfiguration settings;
  private final Bookie bookie;
  private final LedgerStore storage;
  private final ChannelGroup callers = new DefaultChannelGroup(ImmediateEventExecutor.INSTANCE);
  private final BookieRequestProcessor requests;

  private EmbeddedBookie(ServerConfiguration settings, Bookie bookie, LedgerStore storage)
      throws Exception {
    this.storage = storage;
    this.settings = settings;
    this.bookie = bookie;
    this.requests =
        new BookieRequestProcessor(
            settings, bookie, NO_STATS, null, ByteBufAllocator.DEFAULT, callers);
  }

  /**
   * Replays the journal.
   *
   * @param parts is given whatever must be closed
   */
  static EmbeddedBookie start(ServerConfiguration settings, Quorum quorum, Closer parts)
      throws Exception {
    ByteBufAllocator allocator = ByteBufAllocator.DEFAULT;
    BookKeeperSession session = BookKeeperSession.open(quorum);
    parts.register(session::end);
    session.describeIn(settings);
    LedgerManagerFactory metadata = session.ledgerManagers(settings);
    parts.register(metadata::close);
    DiskChecker disk = BookieResources.createDiskChecker(settings);
    LedgerDirsManager dirs = BookieResources.createLedgerDirsManager(settings, disk, NO_STATS);
    for (var dir : dirs.getAllLedgerDirs()) {
      BookieImpl.checkDirectoryStructure(dir);
    }
    LedgerStore storage =
        (LedgerStore)
            BookieResources.createLedgerStorage(
                settings,
                parts.register(metadata.newLedgerManager()),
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

          /** Stopping its journal sets off a second shutdown, which would log a stack trace. */
          @Override
          public boolean isRunning() {
            return super.isRunning() && !getStateManager().isShuttingDown();
          }
        };
    parts.register(bookie::shutdown);
    bookie.start();
    if (!bookie.isRunning()) {
      throw new IOException("its journal cannot be replayed");
    }
    EmbeddedBookie started = new EmbeddedBookie(settings, bookie, storage);
    parts.register(started.requests::close);
    return started;
  }

  /** False once it has stopped by itself, or failed to write. */
  boolean isRunning() {
    return bookie.isRunning() && !storage.hasFailed();
  }

  /** Speaks BookKeeper's protocol from now on, with a caller that has been admitted. */
  void serve(Channel caller) {
    BookieRequestHandler handler =
        Internals.construct(BookieRequestHandler.class, settings, requests, callers);
    caller
        .config()
        .setRecvByteBufAllocator(
            new AdaptiveRecvByteBufAllocator(
                settings.getRecvByteBufAllocatorSizeMin(),
                settings.getRecvByteBufAllocatorSizeInitial(),
                settings.getRecvByteBufAllocatorSizeMax()));
    caller
        .pipeline()
        .addLast(new FlushConsolidationHandler(MOST_UNFLUSHED_REPLIES, true))
        .addLast(ByteBufList.ENCODER)
        .addLast(
            new LengthFieldBasedFrameDecoder(
                BookieSettings.MAX_FRAME_BYTES, 0, LENGTH_BYTES, 0, LENGTH_BYTES))
        .addLast(new BookieProtoEncoding.RequestDecoder())
        .addLast(new BookieProtoEncoding.ResponseEncoder())
        .addLast(handler);
    // BookKeeper's handler learns of its channel from this event, which came before it was added.
    caller.pipeline().context(Callee.class).fireChannelActive();
  }
}
