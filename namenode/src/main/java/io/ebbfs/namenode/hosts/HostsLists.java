package io.ebbfs.namenode.hosts;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.proto.rows.HostsRow;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The include and exclude lists. Immutable; only {@link #resolve} uses DNS. */
public final class HostsLists {
  public static final HostsLists EMPTY = new HostsLists(List.of(), List.of());

  private static final int MAX_WARNINGS = 20;

  private final List<Listing> included;
  private final List<Listing> excluded;
  private final Set<HostEntry> includedMeanings;
  private final Set<HostEntry> excludedMeanings;

  private HostsLists(List<Listing> included, List<Listing> excluded) {
    this.included = List.copyOf(included);
    this.excluded = List.copyOf(excluded);
    this.includedMeanings = included.stream().flatMap(Listing::meanings).collect(toImmutableSet());
    this.excludedMeanings = excluded.stream().flatMap(Listing::meanings).collect(toImmutableSet());
  }

  /** Reads {@code dfs.hosts} and {@code dfs.hosts.exclude}. A fault in either refuses both. */
  public static HostsLists read(Config config) throws EbbException {
    List<Listing> included = new ArrayList<>();
    List<Listing> excluded = new ArrayList<>();
    Optional<Path> hosts = config.get(Settings.HOSTS);
    if (hosts.isPresent()) {
      HostsFile file = HostsFile.read(hosts.get());
      if (file.name().toLowerCase(Locale.ROOT).endsWith(".json")) {
        List<JsonFormat.Host> listed = JsonFormat.parse(file);
        listed.stream().filter(JsonFormat.Host::leaving).forEach(h -> excluded.add(h.listing()));
        // As in HDFS, a file that lists only leaving nodes is no more than an exclude list.
        if (excluded.size() < listed.size()) {
          listed.forEach(host -> included.add(host.listing()));
        }
      } else {
        included.addAll(PlainFormat.parse(file));
      }
    }
    Optional<Path> exclude = config.get(Settings.HOSTS_EXCLUDE);
    if (exclude.isPresent()) {
      excluded.addAll(PlainFormat.parse(HostsFile.read(exclude.get())));
    }
    return new HostsLists(included, excluded);
  }

  /**
   * These lists with addresses for the names that match no known node as written. A name that gets
   * no answer keeps its addresses from {@code previous}. Blocks for up to three seconds.
   */
  public HostsLists resolve(
      Collection<HostIdentity> known, HostsLists previous, Resolver resolver) {
    NodeIndex nodes = new NodeIndex(known);
    Predicate<HostEntry> needsDns = entry -> entry.isDnsName() && !nodes.matchesAny(entry);
    Map<String, List<String>> before = previous.addressesByHost();
    // If time runs out, it should be on the names that have had no answer before.
    Comparator<String> unansweredLast = Comparator.comparing(h -> List.of().equals(before.get(h)));
    List<String> names =
        listings()
            .map(Listing::entry)
            .filter(needsDns)
            .map(HostEntry::host)
            .distinct()
            .sorted(unansweredLast)
            .toList();
    Map<String, List<String>> addresses = new HashMap<>(before);
    addresses.putAll(Lookups.run(names, resolver));
    UnaryOperator<Listing> resolved =
        listing ->
            listing.withAddresses(
                needsDns.test(listing.entry())
                    ? addresses.getOrDefault(listing.entry().host(), List.of())
                    : List.of());
    return new HostsLists(
        included.stream().map(resolved).toList(), excluded.stream().map(resolved).toList());
  }

  private Map<String, List<String>> addressesByHost() {
    Map<String, List<String>> addresses = new HashMap<>();
    listings()
        .forEach(l -> addresses.merge(l.entry().host(), l.addresses(), HostsLists::firstNonEmpty));
    return addresses;
  }

  private static List<String> firstNonEmpty(List<String> first, List<String> second) {
    return first.isEmpty() ? second : first;
  }

  public boolean admitsAll() {
    return included.isEmpty();
  }

  public boolean admits(HostIdentity node) {
    return admitsAll() || HostEntry.naming(node).stream().anyMatch(includedMeanings::contains);
  }

  /** Whether the node is to be drained. That says nothing about whether it is admitted. */
  public boolean excludes(HostIdentity node) {
    return HostEntry.naming(node).stream().anyMatch(excludedMeanings::contains);
  }

  /** A sentence for each of the first entries that match no node, and a count of the rest. */
  public List<String> warnings(Collection<HostIdentity> known) {
    NodeIndex nodes = new NodeIndex(known);
    List<Listing> unmatched =
        listings().filter(l -> l.meanings().noneMatch(nodes::matchesAny)).distinct().toList();
    List<String> warnings = new ArrayList<>();
    for (Listing listing : unmatched.subList(0, Math.min(MAX_WARNINGS, unmatched.size()))) {
      warnings.add(
          "%s, line %s: %s matches no datanode; %s."
              .formatted(
                  listing.file(), listing.line(), listing.entry(), nodes.hintFor(listing.entry())));
    }
    int rest = unmatched.size() - warnings.size();
    if (rest > 0) {
      String more = rest == 1 ? "entry matches" : "entries match";
      warnings.add(String.format(Locale.ROOT, "%,d more %s no datanode.", rest, more));
    }
    return warnings;
  }

  /** Whether both list the same hosts, whatever their order, spelling or resolved addresses. */
  public boolean sameEntries(HostsLists other) {
    return entries(included).equals(entries(other.included))
        && entries(excluded).equals(entries(other.excluded));
  }

  private static Set<HostEntry> entries(List<Listing> listings) {
    return listings.stream().map(Listing::entry).collect(toImmutableSet());
  }

  /** The excluded come first, since they are what an operator has most likely just edited. */
  private Stream<Listing> listings() {
    return Stream.concat(excluded.stream(), included.stream());
  }

  public HostsRow toRow() {
    List<String> files = listings().map(Listing::file).distinct().toList();
    HostsRow.Builder row = HostsRow.newBuilder().addAllFiles(files);
    included.forEach(listing -> row.addIncluded(listing.toRow(files)));
    excluded.forEach(listing -> row.addExcluded(listing.toRow(files)));
    return row.build();
  }

  public static HostsLists fromRow(HostsRow row) {
    List<String> files = row.getFilesList();
    return new HostsLists(
        row.getIncludedList().stream().map(entry -> Listing.fromRow(entry, files)).toList(),
        row.getExcludedList().stream().map(entry -> Listing.fromRow(entry, files)).toList());
  }
}
