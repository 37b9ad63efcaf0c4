package io.ebbfs.namenode.hosts;

import io.ebbfs.proto.rows.HostsRow;
import java.util.List;
import java.util.stream.Stream;

/**
 * An entry, where it is written, and the addresses that DNS last gave for it.
 *
 * @param endsMillis for an entry that asks for maintenance, when that ends
 */
record Listing(HostEntry entry, String file, int line, List<String> addresses, long endsMillis) {
  Listing(HostEntry entry, String file, int line) {
    this(entry, file, line, List.of(), 0);
  }

  Listing withAddresses(List<String> resolved) {
    return new Listing(entry, file, line, resolved, endsMillis);
  }

  Listing endingAt(long millis) {
    return new Listing(entry, file, line, addresses, millis);
  }

  String place() {
    return file + ", line " + line;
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
        .build();
  }

  static Listing fromRow(HostsRow.Entry row, List<String> files) {
    return new Listing(
        new HostEntry(row.getHost(), row.getPort()),
        files.get(row.getFile()),
        row.getLine(),
        List.copyOf(row.getAddressesList()),
        row.getEndsMillis());
  }
}
