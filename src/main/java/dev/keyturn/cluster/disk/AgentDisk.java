package dev.keyturn.cluster.disk;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.HostRule;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.cluster.route.NodeAddress;
import dev.keyturn.consul.config.AgentConfig;
import dev.keyturn.consul.config.AgentDataDir;
import dev.keyturn.consul.config.AgentFlags;
import dev.keyturn.consul.config.AgentSettings;
import dev.keyturn.consul.service.Esm;
import dev.keyturn.consul.service.StoredRegistration;
import dev.keyturn.host.Host;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads what one agent keeps on its machine. Only there does it say which token it has, and which token registered what. */
public final class AgentDisk {

    private final ConsulCluster cluster;
    private final Node node;
    private final HostRule rule;
    private final Host host;
    private @Nullable List<Host.Program> programs;
    private @Nullable String dataDir;

    /**
     * Holds the configuration of the agent, and of any consul-esm beside it.
     *
     * @param own what counts of each source that the agent loads, in its order: files by path, then any -hcl flags
     * @param ownTexts the text of each of those
     * @param all every file in the same places
     * @param process the agent's; all empty if it was not found
     * @param unreadable what may hold more
     */
    public record Configuration(
            List<String> places,
            Map<String, AgentConfig> own,
            List<String> ownTexts,
            Map<String, byte[]> all,
            Host.Program process,
            List<NotChecked> unreadable) {
        public List<String> arguments() {
            return process.arguments();
        }

        public AgentSettings settings() {
            return new AgentSettings(arguments(), ownTexts());
        }
    }

    /** Throws if there is no host access to the node. */
    public AgentDisk(ConsulCluster cluster, Node node) {
        this.cluster = cluster;
        this.node = node;
        this.rule = cluster.hosts().require(NodeAddress.of(node));
        this.host = cluster.hosts().open(node);
    }

    public Host host() {
        return host;
    }

    /** Reads the data directory anew. It counts only if it holds this node's ID, so that another machine's is never taken for it. */
    public AgentDataDir data() {
        AgentDataDir data = cluster.recall("data " + node.id(), this::findData);
        dataDir = data.path();
        cluster.memory().sawFolder(node.id(), dataDir);
        return data;
    }

    /** Returns those of the definitions that the agent still stores, as they are now. */
    public List<StoredRegistration> readAgain(List<StoredRegistration> definitions) {
        Host.Listing listing = readWhole(
                definitions.stream().map(StoredRegistration::path).distinct().toList());
        return AgentDataDir.of("", listing.files()).definitions();
    }

    private Host.Listing readWhole(List<String> paths) {
        Host.Listing listing = host.readAll(paths);
        if (!listing.unreadable().isEmpty()) {
            NotChecked first = listing.unreadable().get(0);
            throw unusable("cannot read " + first.source() + " on " + node.name() + ": " + first.message());
        }
        return listing;
    }

    private AgentDataDir findData() {
        if (dataDir != null) {
            return read(dataDir);
        }
        if (rule.dataDir() != null) {
            return read(NodeAddress.of(node).fill(rule.dataDir()));
        }
        String reported = cluster.agentIfReachable(node)
                .map(agent -> agent.info().dataDir())
                .orElseGet(() -> cluster.memory().known().folderOf(node.id()));
        KeyturnException failure = unusable("the data directory of " + node.name() + " was not found");
        if (reported.startsWith("/")) {
            try {
                return read(reported);
            } catch (KeyturnException e) {
                if (e.code() != ErrorCode.DATA_DIR_UNUSABLE) {
                    throw e;
                }
                failure = e;
            }
        }
        List<String> candidates = programs().stream()
                .flatMap(each -> AgentDataDir.around(each.openFiles()).stream())
                .toList();
        Host.Listing ids =
                host.readAll(candidates.stream().map(AgentDataDir::idFile).toList());
        for (String candidate : candidates) {
            if (isOwn(ids, candidate)) {
                return read(candidate);
            }
        }
        throw failure;
    }

    public Configuration configuration() {
        return cluster.recall(
                "configuration " + node.id(), () -> configuration(dataDir != null ? dataDir : data().path()));
    }

    private Configuration configuration(String folder) {
        List<Host.Program> agents = programs().stream()
                .filter(each ->
                        !each.name().equals(Esm.SERVICE) && !each.openFiles().isEmpty())
                .toList();
        // An open file's path has its links resolved, so a lone agent is taken even where the paths differ.
        Optional<Host.Program> process = agents.stream()
                .filter(each -> agents.size() == 1
                        || AgentDataDir.around(each.openFiles()).contains(folder))
                .findFirst();
        List<String> started = process.map(AgentDisk::placesOf).orElse(List.of());
        List<String> usual = started.isEmpty() ? List.of(host.usualPlace(AgentConfig.USUAL_PLACE)) : started;
        List<String> given =
                rule.configDirs().stream().map(NodeAddress.of(node)::fill).toList();
        List<String> places = given.isEmpty() ? usual : given;
        Set<String> wanted = new LinkedHashSet<>(places);
        wanted.add(host.usualPlace(Esm.USUAL_PLACE));
        programs().stream()
                .filter(each -> each.name().equals(Esm.SERVICE))
                .forEach(each -> wanted.addAll(placesOf(each)));
        Host.Listing listing = host.readAll(wanted);
        List<NotChecked> unreadable = new ArrayList<>(listing.unreadable());
        places.stream()
                .filter(listing.missing()::contains)
                .forEach(
                        place -> unreadable.add(
                                new NotChecked(
                                        place,
                                        "no such file or folder; name the configuration's place in that host's access (--config-dir)")));
        Host.Program agent = process.orElse(new Host.Program("", "", List.of(), "", List.of()));
        Map<String, String> sources =
                new AgentFlags(agent.arguments()).sources(places, listing.files(), listing.links());
        Map<String, AgentConfig> own = AgentConfig.merge(sources, this::isBefore111);
        return new Configuration(places, own, List.copyOf(sources.values()), listing.files(), agent, unreadable);
    }

    /** An agent that cannot be asked is taken for a current one. */
    private boolean isBefore111() {
        return cluster.agentIfReachable(node)
                .filter(agent -> agent.info().version().matches("1\\.(\\d|10)\\..*"))
                .isPresent();
    }

    static List<String> placesOf(Host.Program program) {
        return new AgentFlags(program.arguments())
                .places().stream()
                        .map(program::resolve)
                        .filter(place -> place.startsWith("/"))
                        .toList();
    }

    private AgentDataDir read(String folder) {
        Host.Listing listing = readWhole(AgentDataDir.places(folder));
        if (!isOwn(listing, folder)) {
            throw unusable(folder + " (" + host.login() + ") is "
                    + (listing.files().containsKey(AgentDataDir.idFile(folder))
                            ? "the data directory of another node than " + node.name()
                            : "not the data directory of " + node.name()));
        }
        dataDir = folder;
        return AgentDataDir.of(folder, listing.files());
    }

    /** An agent whose ID is configured writes no file for it. */
    private boolean isOwn(Host.Listing listing, String folder) {
        String id = node.member().id();
        byte[] stored = listing.files().get(AgentDataDir.idFile(folder));
        if (stored != null && InputFiles.text(stored).strip().equalsIgnoreCase(id)) {
            return true;
        }
        if (stored != null
                || id.isEmpty()
                || host.readAll(List.of(folder + AgentDataDir.OPEN_FILE))
                        .files()
                        .isEmpty()) {
            return false;
        }
        Configuration configuration = configuration(folder);
        return Stream.concat(
                        configuration.arguments().stream(),
                        configuration.all().values().stream().map(InputFiles::text))
                .anyMatch(text -> text.toLowerCase(Locale.ROOT).contains(id));
    }

    private List<Host.Program> programs() {
        if (programs == null) {
            programs = host.programs("consul", AgentDataDir.OPEN_FILE);
        }
        return programs;
    }

    private KeyturnException unusable(String message) {
        return new KeyturnException(
                ErrorCode.DATA_DIR_UNUSABLE,
                message,
                "check that host's destination and data directory (--data-dir)"
                        + (rule.sudo() ? "" : ", or give it sudo (--sudo)"));
    }
}
