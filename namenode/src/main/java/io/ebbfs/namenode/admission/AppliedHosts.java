package io.ebbfs.namenode.admission;

import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.namenode.hosts.HostsLists;
import io.ebbfs.proto.rows.HostsRow;

/** The hosts lists as they were last journaled. They, and not the files, are what is in force. */
public final class AppliedHosts {
  private long cachedVersion;
  private HostsLists cached = HostsLists.EMPTY;

  static boolean exist(View view) {
    return view.get(Counter.HOSTS_VERSION) > 0;
  }

  public synchronized HostsLists in(View view) {
    long version = view.get(Counter.HOSTS_VERSION);
    if (version != cachedVersion) {
      HostsRow row = view.get(Schema.HOSTS, version);
      HostsLists lists = row == null ? HostsLists.EMPTY : HostsLists.fromRow(row);
      if (view instanceof Transaction tx && tx.hasChanged(Schema.HOSTS)) {
        return lists; // The edit may fail, and other lists then get this version.
      }
      cached = lists;
      cachedVersion = version;
    }
    return cached;
  }

  static void put(Transaction tx, HostsRow lists) {
    tx.delete(Schema.HOSTS, tx.get(Counter.HOSTS_VERSION));
    tx.put(Schema.HOSTS, tx.next(Counter.HOSTS_VERSION), lists);
  }
}
