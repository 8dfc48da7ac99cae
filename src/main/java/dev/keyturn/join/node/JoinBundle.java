package dev.keyturn.join.node;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.base.file.OutputFolder;
import dev.keyturn.net.message.Message;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * All that a node is given, which is everything but its key.
 *
 * @param files by their names in the node's folder
 * @param keyFile where its key goes; empty if the server needs none
 * @param start the command that starts the server
 */
public record JoinBundle(Map<String, Secret> files, String keyFile, String start) {
    private static final String FILE = "file:";
    private static final Pattern NAME = Pattern.compile("(\\.keyturn/)?[A-Za-z0-9][A-Za-z0-9._-]*");

    public JoinBundle {
        if (!Stream.concat(files.keySet().stream(), Stream.of(keyFile).filter(name -> !name.isEmpty()))
                .allMatch(NAME.asMatchPredicate())) {
            throw new KeyturnException(
                    ErrorCode.NOT_KEYTURN, "the listener names a file outside the folder", "nothing was written");
        }
    }

    static JoinBundle of(Message message) {
        Map<String, Secret> files = new TreeMap<>();
        message.names().stream()
                .filter(name -> name.startsWith(FILE))
                .forEach(name -> files.put(name.substring(FILE.length()), Secret.of(message.get(name))));
        return new JoinBundle(files, message.get("key-file"), message.get("start"));
    }

    public Message message() {
        Message message = new Message();
        files.forEach((name, content) -> message.put(FILE + name, content.reveal()));
        return message.put("key-file", keyFile).put("start", start);
    }

    public void writeTo(OutputFolder folder) {
        files.forEach((name, content) -> folder.write(name, content.utf8()));
    }
}
