package io.ebbfs.client;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.proto.FileServiceGrpc;
import io.ebbfs.proto.FileStatus;
import io.ebbfs.proto.ListRequest;
import io.ebbfs.proto.ListResponse;
import java.util.NoSuchElementException;

/**
 * A directory's entries in the byte order of their names, fetched a page at a time. An entry that
 * is there throughout appears once. It is no {@code Iterator}, as any page may fail.
 */
public final class Listing {
  private final NamenodeLink namenode;
  private final EbbPath directory;
  private ListResponse page;
  private int taken;

  Listing(NamenodeLink namenode, EbbPath directory) throws EbbException {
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

  private ListResponse pageAfter(String name) throws EbbException {
    return namenode.call(
        FileServiceGrpc.getListMethod(),
        ListRequest.newBuilder().setPath(directory.toString()).setStartAfter(name).build());
  }
}
