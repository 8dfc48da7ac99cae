package dev.keyturn.consul.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.base.Cancellation;
import dev.keyturn.consul.client.ConsulReply;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Puts a marker on the catalog's copies of one node's services and checks, and takes it off. Each costs the same, however many there are. */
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
     * Adds the key to each check's notes, with check-and-set so that no newer status is overwritten. The marker carries the
     * fields that a transaction loses. The agent writes them again when it erases the marker, and so does Keyturn.
     */
    public void markChecks(Set<String> ids, Cancellation stop) {
        boolean raced = !ids.isEmpty();
        for (int attempt = 0; raced && attempt < CatalogEdits.CAS_TRIES; attempt++) {
            List<ObjectNode> marked = new ArrayList<>();
            for (ObjectNode check : node.checks()) {
                String notes = check.path("Notes").asText("");
                if (ids.contains(check.path("CheckID").asText()) && !notes.contains(key)) {
                    String fields = check.deepCopy().remove(CHECK_IN_TXN).toString();
                    String lost = Base64.getEncoder().encodeToString(fields.getBytes(UTF_8));
                    marked.add(check.retain(CHECK_IN_TXN).put("Notes", notes + " [" + key + " " + lost + "]"));
                }
            }
            raced = !writeAll("Check", marked, stop);
        }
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

    /**
     * Adds the key to the services' metadata, or takes it out. One that a transaction would change is registered whole, with
     * no check-and-set: the caller sees to it that this has not brought back one that just left.
     */
    public void markServices(Set<String> ids, boolean marked, Cancellation stop) {
        boolean raced = !ids.isEmpty();
        for (int attempt = 0; raced && attempt < CatalogEdits.CAS_TRIES; attempt++) {
            List<ObjectNode> plain = new ArrayList<>();
            List<ObjectNode> whole = new ArrayList<>();
            for (JsonNode entry : node.read().path("Services")) {
                if (entry instanceof ObjectNode service
                        && ids.contains(service.path("ID").asText())
                        && service.path("Meta").has(key) != marked) {
                    if (marked) {
                        CatalogEdits.metaOf(service).put(key, "probe");
                    } else if (CatalogEdits.metaOf(service).without(key).isEmpty()) {
                        service.remove("Meta");
                    }
                    if (isBlank(service.deepCopy().remove(SERVICE_IN_TXN))) {
                        plain.add(service.retain(SERVICE_IN_TXN));
                    } else {
                        whole.add(service);
                    }
                }
            }
            raced = !writeAll("Service", plain, stop);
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

    /** Returns false if somebody else has written any of them first. */
    private boolean writeAll(String type, List<ObjectNode> entries, Cancellation stop) {
        boolean written = true;
        for (List<ObjectNode> group : inGroups(entries)) {
            stop.check();
            written &= node.cas(type, group);
        }
        return written;
    }

    private static List<List<ObjectNode>> inGroups(List<ObjectNode> entries) {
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
