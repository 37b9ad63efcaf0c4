package io.ebbfs.namenode.hosts;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.ebbfs.proto.rows.HostsRow;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * An entry, where it is written, and the addresses that DNS last gave for it.
 *
 * @param endsMillis for an entry that asks for maintenance, when that ends
 * @param listedBy in a pair, the namenodes whose own files have been seen to list it
 */
record Listing(
    HostEntry entry,
    String file,
    int line,
    List<String> addresses,
    long endsMillis,
    ImmutableSet<String> listedBy) {
  Listing(HostEntry entry, String file, int line) {
    this(entry, file, line, List.of(), 0, ImmutableSet.of());
  }

  Listing withAddresses(List<String> resolved) {
    return new Listing(entry, file, line, resolved, endsMillis, listedBy);
  }

  Listing endingAt(long millis) {
    return new Listing(entry, file, line, addresses, millis, listedBy);
  }

  Listing alsoListedBy(Set<String> namenodes) {
    return new Listing(
        entry, file, line, addresses, endsMillis, Sets.union(listedBy, namenodes).immutableCopy());
  }

  /** Whether only another namenode's files are known to have listed it. */
  boolean isForeignTo(String namenode) {
    return !listedBy.isEmpty() && !listedBy.contains(namenode);
  }

  String place() {
    return file
        + ", line "
        + line
        + (listedBy.isEmpty() ? "" : ", on " + String.join(" and ", listedBy));
  }

  /** The entry as written, and the same with each of its addresses for the name. */
  Stream<HostEntry> meanings() {
    return Stream.concat(
        Stream.of(entry), addresses.stream().map(address -> new HostEntry(address, entry.port())));
  }

  HostsRow.Entry toRow(List<String> files) {
    return HostsRow.Entry.newBuilder()
        .setHost(entry.host())
        .setPort(entry.port())
        .setFile(files.indexOf(file))
        .setLine(line)
        .addAllAddresses(addresses)
        .setEndsMillis(endsMillis)
        .addAllListedBy(listedBy)
        .build();
  }

  static Listing fromRow(HostsRow.Entry row, List<String> files) {
    return new Listing(
        new HostEntry(row.getHost(), row.getPort()),
        files.get(row.getFile()),
        row.getLine(),
        List.copyOf(row.getAddressesList()),
        row.getEndsMillis(),
        ImmutableSet.copyOf(row.getListedByList()));
  }
}
