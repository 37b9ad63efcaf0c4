package io.ebbfs.namenode.hosts;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.stream.Collectors.toMap;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ListMultimap;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.proto.AdminState;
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
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The include and exclude lists, and the nodes listed for maintenance. Immutable; only {@link
 * #resolve} uses DNS.
 */
public final class HostsLists {
  public static final HostsLists EMPTY = new HostsLists(List.of(), List.of(), List.of());

  /** The end of a maintenance window that has none. */
  public static final long NEVER = Long.MAX_VALUE;

  /** As milliseconds this is in 1973, and as seconds it is after the year 5000. */
  private static final long LOOKS_LIKE_SECONDS_BELOW = 100_000_000_000L;

  /** The last millisecond of the year 9999. A later time is a way to write "never". */
  private static final long LAST_DATE = 253_402_300_799_999L;

  private static final int MAX_WARNINGS = 20;

  private final List<Listing> included;
  private final List<Listing> excluded;
  private final List<Listing> inMaintenance;
  private final Set<HostEntry> includedMeanings;
  private final ListMultimap<HostEntry, Listing> excludedByMeaning;
  private final ListMultimap<HostEntry, Listing> inMaintenanceByMeaning;

  private HostsLists(List<Listing> included, List<Listing> excluded, List<Listing> inMaintenance) {
    this.included = List.copyOf(included);
    this.excluded = List.copyOf(excluded);
    this.inMaintenance = List.copyOf(inMaintenance);
    this.includedMeanings = included.stream().flatMap(Listing::meanings).collect(toImmutableSet());
    this.excludedByMeaning = byMeaning(excluded);
    this.inMaintenanceByMeaning = byMeaning(inMaintenance);
  }

  private static ListMultimap<HostEntry, Listing> byMeaning(List<Listing> listings) {
    ImmutableListMultimap.Builder<HostEntry, Listing> index = ImmutableListMultimap.builder();
    listings.forEach(listing -> listing.meanings().forEach(entry -> index.put(entry, listing)));
    return index.build();
  }

  /** Reads {@code dfs.hosts} and {@code dfs.hosts.exclude}. A fault in either refuses both. */
  public static HostsLists read(Config config) throws EbbException {
    List<Listing> included = new ArrayList<>();
    List<Listing> excluded = new ArrayList<>();
    List<Listing> inMaintenance = new ArrayList<>();
    Optional<Path> hosts = config.get(Settings.HOSTS);
    if (hosts.isPresent()) {
      HostsFile file = HostsFile.read(hosts.get());
      if (file.name().toLowerCase(Locale.ROOT).endsWith(".json")) {
        List<JsonFormat.Host> listed = JsonFormat.parse(file);
        excluded.addAll(inState(listed, AdminState.DECOMMISSIONED));
        inMaintenance.addAll(inState(listed, AdminState.IN_MAINTENANCE));
        // As in HDFS, a file with no NORMAL entry is no include list.
        if (!inState(listed, AdminState.NORMAL).isEmpty()) {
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
    return new HostsLists(included, excluded, inMaintenance);
  }

  private static List<Listing> inState(List<JsonFormat.Host> hosts, AdminState state) {
    return hosts.stream().filter(h -> h.state() == state).map(JsonFormat.Host::listing).toList();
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
        included.stream().map(resolved).toList(),
        excluded.stream().map(resolved).toList(),
        inMaintenance.stream().map(resolved).toList());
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

  /** Makes each of the three lists from this one's and the other's. */
  HostsLists combine(HostsLists other, BinaryOperator<List<Listing>> lists) {
    return new HostsLists(
        lists.apply(included, other.included),
        lists.apply(excluded, other.excluded),
        lists.apply(inMaintenance, other.inMaintenance));
  }

  public boolean admitsAll() {
    return included.isEmpty();
  }

  public boolean admits(HostIdentity node) {
    return admitsAll() || HostEntry.naming(node).stream().anyMatch(includedMeanings::contains);
  }

  /** Whether the node is to be drained. That says nothing about whether it is admitted. */
  public boolean excludes(HostIdentity node) {
    return HostEntry.naming(node).stream().anyMatch(excludedByMeaning::containsKey);
  }

  /** When the maintenance that the node is listed for ends, which may be past or {@link #NEVER}. */
  public OptionalLong maintenanceEnd(HostIdentity node) {
    return naming(node, inMaintenanceByMeaning)
        .mapToLong(listing -> listing.endsMillis() > LAST_DATE ? NEVER : listing.endsMillis())
        .max();
  }

  /** The first few places, as "file, line 3", that now keep the node out of service. */
  public List<String> placesHolding(HostIdentity node, long nowMillis) {
    return Stream.concat(
            naming(node, excludedByMeaning),
            naming(node, inMaintenanceByMeaning).filter(each -> each.endsMillis() > nowMillis))
        .map(Listing::place)
        .distinct()
        .limit(MAX_WARNINGS)
        .toList();
  }

  private static Stream<Listing> naming(HostIdentity node, ListMultimap<HostEntry, Listing> index) {
    return HostEntry.naming(node).stream().flatMap(entry -> index.get(entry).stream());
  }

  /** A sentence for each of the first entries whose maintenance is over before it is applied. */
  public List<String> pastWindows(long nowMillis) {
    return inMaintenance.stream()
        .filter(listing -> listing.endsMillis() <= nowMillis)
        .limit(MAX_WARNINGS)
        .map(HostsLists::pastWindow)
        .toList();
  }

  private static String pastWindow(Listing listing) {
    long ends = listing.endsMillis();
    return "%s: the maintenanceExpireTimeInMS of %s is past, so it asks for no maintenance%s."
        .formatted(
            listing.place(),
            listing.entry(),
            ends > 0 && ends < LOOKS_LIKE_SECONDS_BELOW
                ? "; " + ends + " looks like seconds, and it must be milliseconds since 1970"
                : "");
  }

  /** A sentence for each of the first entries that match no node, and a count of the rest. */
  public List<String> warnings(Collection<HostIdentity> known) {
    NodeIndex nodes = new NodeIndex(known);
    List<Listing> unmatched =
        listings().filter(l -> l.meanings().noneMatch(nodes::matchesAny)).distinct().toList();
    List<String> warnings = new ArrayList<>();
    for (Listing listing : unmatched.subList(0, Math.min(MAX_WARNINGS, unmatched.size()))) {
      warnings.add(
          "%s: %s matches no datanode; %s."
              .formatted(listing.place(), listing.entry(), nodes.hintFor(listing.entry())));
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
        && entries(excluded).equals(entries(other.excluded))
        && windows().equals(other.windows());
  }

  private Map<HostEntry, Long> windows() {
    return inMaintenance.stream().collect(toMap(Listing::entry, Listing::endsMillis, Math::max));
  }

  private static Set<HostEntry> entries(List<Listing> listings) {
    return listings.stream().map(Listing::entry).collect(toImmutableSet());
  }

  /** The excluded come first, since they are what an operator has most likely just edited. */
  Stream<Listing> listings() {
    return Stream.of(excluded, inMaintenance, included).flatMap(List::stream);
  }

  public HostsRow toRow() {
    List<String> files = listings().map(Listing::file).distinct().toList();
    HostsRow.Builder row = HostsRow.newBuilder().addAllFiles(files);
    included.forEach(listing -> row.addIncluded(listing.toRow(files)));
    excluded.forEach(listing -> row.addExcluded(listing.toRow(files)));
    inMaintenance.forEach(listing -> row.addInMaintenance(listing.toRow(files)));
    return row.build();
  }

  public static HostsLists fromRow(HostsRow row) {
    List<String> files = row.getFilesList();
    return new HostsLists(
        row.getIncludedList().stream().map(entry -> Listing.fromRow(entry, files)).toList(),
        row.getExcludedList().stream().map(entry -> Listing.fromRow(entry, files)).toList(),
        row.getInMaintenanceList().stream().map(entry -> Listing.fromRow(entry, files)).toList());
  }
}
