package dev.keyturn.token.search;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.kv.KvApi;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.holder.SecretContent;
import dev.keyturn.token.holder.StoreHolder;
import dev.keyturn.token.stores.SecretStore;
import dev.keyturn.token.stores.SecretStores;
import dev.keyturn.token.stores.StoreClient;
import dev.keyturn.token.stores.StoreListing;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads what can be read whole: Consul's KV, prepared queries and config entries, this workstation's files, and the stores. It then answers for any token. */
final class ContentSearch {
    private static final long LARGEST_FILE = 1 << 20;
    private static final String IN_VALUE = "the value contains the secret";

    final List<NotChecked> failures = new ArrayList<>();

    /** These are the stores that have no way to list their entries. */
    final List<NotChecked> unlisted = new ArrayList<>();

    private final List<Content> contents = new ArrayList<>();
    private final Map<Secret, List<Content>> byUuid = new HashMap<>();

    /** A place is a setting itself if whatever it has is meant as Consul's token, as in a token file. */
    private record Content(Sighting place, SecretContent content, boolean isSetting, List<Sighting> readers) {}

    ContentSearch(SearchContext context) {
        ConsulCluster cluster = context.cluster();
        List<String> datacenters = cluster.datacenters();
        datacenters.forEach(datacenter ->
                attempt("KV", () -> readKv(cluster, datacenter, datacenter.equals(datacenters.get(0)))));
        attempt(
                "prepared queries",
                () -> cluster.catalog()
                        .queries()
                        .all()
                        .forEach(query -> add(
                                place(
                                        Holder.of(Holder.Kind.QUERY, List.of(), query.id()),
                                        "the prepared query "
                                                + (query.name().isEmpty() ? "" : "'" + query.name() + "' ")
                                                + "runs with it",
                                        ""),
                                query.token().utf8(),
                                true,
                                List.of())));
        attempt(
                "config entries",
                () -> cluster.only("")
                        .catalog()
                        .configEntries()
                        .all()
                        .forEach(entry -> add(
                                place(
                                        Holder.of(Holder.Kind.CONFIG, List.of(), entry.path()),
                                        "the config entry contains the secret",
                                        ""),
                                entry.bytes(),
                                false,
                                List.of())));
        context.usualPlaces().forEach(this::readFiles);
    }

    /** The known holders are read first. Several stores may lead to one Vault, which is then searched once. */
    void readStores(SearchContext context, Collection<Holder> known) {
        Map<String, Map<String, StoreClient>> bySource = new LinkedHashMap<>();
        for (SecretStore store : context.preferences().get(SecretStores.SECTION).all()) {
            attempt("the store " + store.name(), () -> {
                StoreClient client = StoreClient.of(context.preferences(), store.name(), context.workstation());
                if (client.canList()) {
                    bySource.computeIfAbsent(client.source(), any -> new LinkedHashMap<>())
                            .put(store.name(), client);
                } else {
                    unlisted.add(new NotChecked(
                            "the store " + store.name(), "it has no command that lists its entries (--list)"));
                }
            });
        }
        bySource.values().forEach(clients -> readSource(clients, known));
    }

    /** An entry goes by the name that a known holder has for it, or else by that of the first store. */
    private void readSource(Map<String, StoreClient> clients, Collection<Holder> known) {
        Map<String, StoreHolder> byEntry = new HashMap<>();
        for (Holder holder : known) {
            if (holder instanceof StoreHolder entry && clients.containsKey(entry.store())) {
                byEntry.putIfAbsent(clients.get(entry.store()).entryOf(entry.key()), entry);
            }
        }
        Map.Entry<String, StoreClient> first = clients.entrySet().iterator().next();
        StoreListing listing =
                new StoreListing(byEntry.values().stream().map(StoreHolder::key).collect(toSet()));
        attempt("the store " + first.getKey(), () -> first.getValue().list(listing));
        take(first.getKey(), listing, key -> byEntry.get(first.getValue().entryOf(key)));
    }

    boolean mayHold(Secret secret) {
        return !SecretContent.isUuid(secret) || byUuid.containsKey(secret);
    }

    /** Returns the places that have the secret, each followed by whatever has read it there. */
    List<Sighting> find(Secret secret) {
        return (SecretContent.isUuid(secret) ? byUuid.getOrDefault(secret, List.of()) : contents)
                .stream()
                        .filter(each -> each.content.holds(secret))
                        .flatMap(each -> Stream.concat(Stream.of(each.place), each.readers.stream()))
                        .toList();
    }

    /** Returns the token settings whose secret is none of these. */
    List<Sighting> stale(Set<Secret> live) {
        return byUuid.entrySet().stream()
                .filter(each -> !live.contains(each.getKey()))
                .flatMap(each -> each.getValue().stream())
                .distinct()
                .filter(each -> !live.containsAll(each.content.tokenSettings())
                        || (each.isSetting
                                && each.content
                                        .bareUuid()
                                        .filter(secret -> !live.contains(secret))
                                        .isPresent()))
                .map(each -> place(each.place.holder(), HolderSurvey.IN_SETTING, ""))
                .toList();
    }

    private void readKv(ConsulCluster cluster, String datacenter, boolean first) {
        KvApi.Listing listing = cluster.only(datacenter).kv().all();
        listing.values()
                .forEach(value -> add(
                        place(Holder.key(first ? "" : datacenter, value.key()), IN_VALUE, ""),
                        value.bytes(),
                        namesConsulToken(value.key()),
                        List.of()));
        if (listing.partial() || !cluster.may(Permission.read("key", ""))) {
            failures.add(new NotChecked("KV", "Keyturn's token may not read every key"));
        }
    }

    private void take(String store, StoreListing listing, Function<String, @Nullable Holder> knownAs) {
        listing.entries.forEach((key, value) -> {
            Holder holder = requireNonNullElseGet(
                    knownAs.apply(key),
                    () -> SecretStore.isPlain(key)
                            ? Holder.of(Holder.Kind.STORE, List.of(), store + "/" + key)
                            : Holder.manual(PlainText.line(key).strip() + " in the store " + store));
            List<Sighting> readers = listing.readers.getOrDefault(key, List.of()).stream()
                    .map(reader -> new Sighting(
                            Holder.command(
                                    reader.restart().text(),
                                    Path.of(reader.restart().folder())),
                            null,
                            Sighting.Origin.READER,
                            reader.words() + " was started with " + holder,
                            KnownProgram.UNKNOWN_COST,
                            ""))
                    .toList();
            add(
                    place(holder, "the store's entry contains the secret", ""),
                    value.getBytes(UTF_8),
                    namesConsulToken(key),
                    readers);
        });
        listing.unread.stream()
                .collect(Collectors.groupingBy(
                        NotChecked::message,
                        TreeMap::new,
                        Collectors.mapping(NotChecked::source, Collectors.toCollection(TreeSet::new))))
                .forEach((why, keys) -> failures.add(
                        new NotChecked("the store " + store, "cannot read " + PlainText.few(keys) + ": " + why)));
    }

    private void readFiles(Path place) {
        if (!Files.exists(place)) {
            return;
        }
        try (Stream<Path> files = Files.walk(place, 1, FileVisitOption.FOLLOW_LINKS)) {
            for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                if (!Files.isReadable(file)) {
                    failures.add(new NotChecked(file.toString(), "permission denied"));
                } else if (Files.size(file) > LARGEST_FILE) {
                    failures.add(new NotChecked(file.toString(), "larger than 1 MiB"));
                } else {
                    add(
                            place(
                                    Holder.of(Holder.Kind.FILE, List.of(), file.toString()),
                                    HolderSurvey.IN_FILE,
                                    isReadableByAll(file) ? "every user of this workstation can read the file" : ""),
                            Files.readAllBytes(file),
                            file.equals(place),
                            List.of());
                }
            }
        } catch (IOException e) {
            failures.add(new NotChecked(place.toString(), InputFiles.reason(e)));
        } catch (UncheckedIOException e) {
            failures.add(new NotChecked(place.toString(), InputFiles.reason(requireNonNull(e.getCause()))));
        }
    }

    private static boolean isReadableByAll(Path file) throws IOException {
        if (!file.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            return false;
        }
        PosixFilePermission needed = PosixFilePermission.OTHERS_READ;
        for (Path each = file.toRealPath();
                each != null;
                each = each.getParent(), needed = PosixFilePermission.OTHERS_EXECUTE) {
            if (!Files.getPosixFilePermissions(each).contains(needed)) {
                return false;
            }
        }
        return true;
    }

    private static boolean namesConsulToken(String key) {
        return key.matches("(?i).*consul[\\w./%-]{0,60}token");
    }

    private static Sighting place(Holder holder, String evidence, String exposure) {
        return new Sighting(holder, null, Sighting.Origin.ELSEWHERE, evidence, "", exposure);
    }

    private void add(Sighting place, byte[] bytes, boolean isSetting, List<Sighting> readers) {
        Content content = new Content(place, new SecretContent(bytes), isSetting, readers);
        contents.add(content);
        content.content
                .uuids()
                .forEach(uuid ->
                        byUuid.computeIfAbsent(uuid, any -> new ArrayList<>()).add(content));
    }

    private void attempt(String source, Runnable reading) {
        try {
            reading.run();
        } catch (KeyturnException e) {
            failures.add(new NotChecked(source, e.getMessage()));
        }
    }
}
