package dev.keyturn.consul.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.base.Cancellation;
import dev.keyturn.consul.client.ConsulReply;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Puts a marker on the catalog's copies of one node's services and checks, and takes it off.  */
public final class RegistrationMarkers {
    /** A transaction keeps only these fields of a check. It refuses or blanks every other field. */
    private static final Set<String> CHECK_IN_TXN = Set.of(
            "Node",
            "CheckID",
            "Name",
            "Status",
            "Notes",
            "Output",
            "ServiceID",
            "ServiceName",
            "ServiceTags",
            "Namespace",
            "Partition",
            "PeerName",
            "CreateIndex",
            "ModifyIndex");

    /** A transaction keeps only these fields of a service. It drops the rest, such as a proxy's upstreams and tagged addresses. */
    private static final Set<String> SERVICE_IN_TXN = Set.of(
            "ID",
            "Service",
            "Tags",
            "Address",
            "Meta",
            "Port",
            "Weights",
            "EnableTagOverride",
            "Namespace",
            "Partition",
            "CreateIndex",
            "ModifyIndex");

    private final CatalogNode node;
    private final String key;

    RegistrationMarkers(CatalogNode node, String key) {
        this.node = node;
        this.key = key;
    }

    /**
     * Adds the key to these checks' notes and these services' metadata, with check-and-set so that no newer status is
     * overwritten. A service that a transaction would change is registered whole, with no check-and-set: the caller sees
     * to it that this has not brought back one that just left.
     */
    public void mark(Set<String> checks, Set<String> services, Cancellation stop) {
        write(checks, services, true, stop);
    }

    public void unmarkServices(Set<String> ids) {
        write(Set.of(), ids, false, Cancellation.never());
    }

    /** Takes the key out of the checks' notes, and writes the status that the agent has for each, where one is given. */
    public void unmarkChecks(Map<String, String> agentStatus) {
        Pattern marker = Pattern.compile(" \\[" + Pattern.quote(key) + " ([^\\]]*)]");
        List<ObjectNode> restored = new ArrayList<>();
        for (ObjectNode check : node.checks()) {
            Matcher found = marker.matcher(check.path("Notes").asText(""));
            if (found.find()) {
                check.setAll(carriedBy(found.group(1)));
                check.put("Notes", found.replaceAll(""));
                Optional.ofNullable(agentStatus.get(check.path("CheckID").asText()))
                        .ifPresent(status -> check.put("Status", status));
                restored.add(check);
            }
        }
        for (List<ObjectNode> group : inGroups(restored)) {
            if (group.size() == 1
                    || !node.register("Checks", ConsulReply.array().addAll(group))) {
                group.forEach(check -> node.register("Check", check));
            }
        }
    }

    private void write(Set<String> checks, Set<String> services, boolean marked, Cancellation stop) {
        boolean raced = true;
        for (int attempt = 0; raced && attempt < CatalogEdits.CAS_TRIES; attempt++) {
            List<CatalogNode.Write> writes = checks.isEmpty() ? new ArrayList<>() : markedChecks(checks);
            List<ObjectNode> whole = new ArrayList<>();
            for (ObjectNode service : services.isEmpty() ? List.<ObjectNode>of() : changedServices(services, marked)) {
                if (isBlank(service.deepCopy().remove(SERVICE_IN_TXN))) {
                    writes.add(new CatalogNode.Write("Service", service.retain(SERVICE_IN_TXN)));
                } else {
                    whole.add(service);
                }
            }
            // A current server reads all of a node's checks for each service that a transaction touches. So a service
            // goes together with its own checks.
            writes.sort(Comparator.comparing(each -> each.entry()
                    .path(each.type().equals("Service") ? "ID" : "ServiceID")
                    .asText()));
            raced = false;
            for (List<CatalogNode.Write> group : inGroups(writes)) {
                stop.check();
                raced |= !node.cas(group);
            }
            for (ObjectNode service : whole) {
                stop.check();
                if (node.isCurrent(service)) {
                    node.register("Service", service);
                } else {
                    raced = true;
                }
            }
        }
    }

    /** A marker carries the fields that a transaction loses. The agent writes them again when it erases the marker, and so does Keyturn. */
    private List<CatalogNode.Write> markedChecks(Set<String> ids) {
        List<CatalogNode.Write> marked = new ArrayList<>();
        for (ObjectNode check : node.checks()) {
            String notes = check.path("Notes").asText("");
            if (ids.contains(check.path("CheckID").asText()) && !notes.contains(key)) {
                String fields = check.deepCopy().remove(CHECK_IN_TXN).toString();
                String lost = Base64.getEncoder().encodeToString(fields.getBytes(UTF_8));
                marked.add(new CatalogNode.Write(
                        "Check", check.retain(CHECK_IN_TXN).put("Notes", notes + " [" + key + " " + lost + "]")));
            }
        }
        return marked;
    }

    private List<ObjectNode> changedServices(Set<String> ids, boolean marked) {
        List<ObjectNode> changed = new ArrayList<>();
        for (JsonNode entry : node.read().path("Services")) {
            if (entry instanceof ObjectNode service
                    && ids.contains(service.path("ID").asText())
                    && service.path("Meta").has(key) != marked) {
                if (marked) {
                    CatalogEdits.metaOf(service).put(key, "probe");
                } else if (CatalogEdits.metaOf(service).without(key).isEmpty()) {
                    service.remove("Meta");
                }
                changed.add(service);
            }
        }
        return changed;
    }

    private static <T> List<List<T>> inGroups(List<T> entries) {
        int size = CatalogNode.MOST_OPERATIONS;
        return IntStream.iterate(0, start -> start < entries.size(), start -> start + size)
                .mapToObj(start -> entries.subList(start, Math.min(entries.size(), start + size)))
                .toList();
    }

    /** Returns whether it holds nothing but what Consul shows for fields that were never set. */
    private static boolean isBlank(JsonNode value) {
        return value.isContainerNode()
                ? value.valueStream().allMatch(RegistrationMarkers::isBlank)
                : value.isNull() || (value.isTextual() && value.asText().isEmpty());
    }

    /** The fields are JSON in base64, which starts with "eyJ". A rotation that was stored in format 1 may have left just the check's type. */
    private static ObjectNode carriedBy(String text) {
        return text.matches("eyJ[A-Za-z0-9+/]+=*")
                        && ConsulReply.parse(Base64.getMimeDecoder().decode(text))
                                        .orElse(null)
                                instanceof ObjectNode fields
                ? fields
                : ConsulReply.object().put("Type", text);
    }
}
