package dev.keyturn.join.node;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Worded;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.base.file.OutputFolder;
import dev.keyturn.join.token.JoinTerms;
import dev.keyturn.net.Endpoint;
import java.nio.file.Files;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Holds what a join leaves in a node's folder for its renewals. None of it is secret. */
public record JoinProperties(JoinTerms.Kind kind, String id, Endpoint listener, String pin) {
    public static JoinProperties read(OutputFolder folder) {
        Optional<byte[]> content = folder.read(NodeFolder.JOIN_NOTE);
        if (content.isEmpty()) {
            throw new BadInputException(
                    folder + (Files.exists(folder.path()) ? " was not made by 'keyturn join'" : " does not exist"),
                    "nothing was touched; renew its certificate from the console ('keyturn cert renew'), or name a Connect service (--service NAME)");
        }
        Map<String, String> fields = InputFiles.text(content.get())
                .lines()
                .map(line -> line.split("=", 2))
                .filter(parts -> parts.length == 2)
                .collect(Collectors.toMap(
                        parts -> parts[0].strip(), parts -> parts[1].strip(), (earlier, later) -> later));
        String id = fields.get("id");
        Optional<JoinTerms.Kind> kind = Worded.find(JoinTerms.Kind.values(), fields.get("kind"));
        String pin = fields.getOrDefault("pin", "");
        if (!"1".equals(fields.get("format")) || kind.isEmpty() || !pin.matches("[0-9a-f]{64}") || id == null) {
            throw new BadInputException(
                    folder.file(NodeFolder.JOIN_NOTE) + " is damaged, or from a newer Keyturn",
                    "restore it, or upgrade Keyturn");
        }
        return new JoinProperties(kind.get(), id, Endpoint.advertised(fields.getOrDefault("listener", "")), pin);
    }

    public String text() {
        return "format=1\nkind=" + kind.word() + "\nid=" + id + "\nlistener=" + listener.authority() + "\npin=" + pin
                + "\n";
    }
}
