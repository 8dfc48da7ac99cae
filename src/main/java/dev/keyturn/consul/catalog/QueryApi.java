package dev.keyturn.consul.catalog;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.base.Secret;
import dev.keyturn.consul.client.ConsulCall;
import dev.keyturn.consul.client.ConsulReply;
import dev.keyturn.consul.client.ConsulTransport;
import dev.keyturn.consul.client.RoundTripWriter;
import java.util.List;
import java.util.Optional;

/** Reads and changes prepared queries. One may carry a token, with which Consul runs it whoever asks. */
public record QueryApi(ConsulTransport consul) {

    /** Holds one query of one datacenter. */
    public static final class Query {
        private final String datacenter;
        private final ObjectNode fields;

        private Query(String datacenter, ObjectNode fields) {
            this.datacenter = datacenter;
            this.fields = fields;
        }

        public String id() {
            return fields.path("ID").asText("");
        }

        /** Returns the empty text for a query that has no name. */
        public String name() {
            return fields.path("Name").asText("");
        }

        /** Consul shows it only to a token that may write ACLs. */
        public Secret token() {
            return Secret.of(fields.path("Token").asText(""));
        }
    }

    public List<Query> all() {
        return consul.covered().stream()
                .flatMap(datacenter -> consul
                        .getIn(datacenter, "query")
                        .list(json -> new Query(
                                datacenter, json instanceof ObjectNode fields ? fields : ConsulReply.object()))
                        .stream())
                .toList();
    }

    public Optional<Query> find(String id) {
        return all().stream().filter(query -> query.id().equalsIgnoreCase(id)).findFirst();
    }

    /** Sends the query back with every other field as it was. Consul has no check-and-set for this. */
    public void setToken(Query query, Secret token) {
        RoundTripWriter.send(
                consul,
                ConsulCall.put("query", query.id()).in(query.datacenter),
                query.fields.deepCopy().put("Token", token.reveal()));
    }
}
