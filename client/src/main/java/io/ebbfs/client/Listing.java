package io.ebbfs.client;

import static com.google.common.base.Preconditions.checkState;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.proto.FileServiceGrpc;
import io.ebbfs.proto.FileStatus;
import io.ebbfs.proto.ListRequest;
import io.ebbfs.proto.ListResponse;
import io.ebbfs.proto.LocatedBlock;
import java.util.List;
import java.util.NoSuchElementException;

/**
 * A directory's entries in the byte order of their names, fetched a page at a time. An entry that
 * is there throughout appears once. It is no {@code Iterator}, as any page may fail.
 */
public final class Listing {
  private final NamenodeLink namenode;
  private final EbbPath directory;
  private final boolean withLocations;
  private ListResponse page;
  private int taken;

  Listing(NamenodeLink namenode, EbbPath directory, boolean withLocations) throws EbbException {
    this.withLocations = withLocations;
    this.namenode = namenode;
    this.directory = directory;
    this.page = pageAfter("");
  }

  public boolean hasNext() throws EbbException {
    if (taken == page.getEntriesCount() && page.getMore()) {
      String last = page.getEntries(taken - 1).getPath();
      page = pageAfter(last.substring(last.lastIndexOf('/') + 1));
      taken = 0;
    }
    return taken < page.getEntriesCount();
  }

  public FileStatus next() throws EbbException {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return page.getEntries(taken++);
  }

  /**
   * The sealed blocks of the entry that {@link #next} gave last, in a listing from {@link
   * EbbClient#listWithLocations}. Ask before {@link #hasNext}, which may turn the page. A directory
   * has none, nor has a file that the user may not read.
   */
  public List<LocatedBlock> locations() throws EbbException {
    checkState(withLocations && taken > 0, "no entry with locations has just been given");
    FileStatus file = page.getEntries(taken - 1);
    List<LocatedBlock> first = page.getLocations(taken - 1).getBlocksList();
    return BlockRuns.extend(namenode, file, first, file.getLength());
  }

  private ListResponse pageAfter(String name) throws EbbException {
    return namenode.call(
        FileServiceGrpc.getListMethod(),
        ListRequest.newBuilder()
            .setPath(directory.toString())
            .setStartAfter(name)
            .setWithLocations(withLocations)
            .build());
  }
}
