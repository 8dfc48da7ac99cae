package dev.keyturn.ui.connect;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.saved.ConsulForm;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.consul.client.TokenText;
import dev.keyturn.ui.common.Texts;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Holds the connection form's text at one moment. When a saved cluster is edited, a blank token, CA file or client certificate means that the saved one stays.
 */
record ConsulFields(
        @Nullable SavedConsul editing,
        ConnectionDialog.Typed shared,
        Secret token,
        String clientCertificate,
        String clientKey,
        Secret keyPassword,
        boolean dropClientCertificate,
        String agentPort,
        String agentAddresses,

        String tokenCommand,
        Secret agentToken,
        boolean dropAgentToken) {

    /** Reads the files, so it may block. */
    SavedConsul cluster() {
        ConsulForm form = new ConsulForm(shared.name(), editing);
        shared.fill(form.passwords(keyPassword.isEmpty() ? List.of() : List.of(keyPassword)));
        form.agentPort(agentPort).agentAddresses(agentAddresses.lines().toList());
        if (dropClientCertificate) {
            form.clientCertificate(null);
        }
        form.clientCertificateFiles(clientCertificate.strip(), clientKey.strip());
        boolean hadCommand = editing != null && editing.tokenCommand() != null;
        if (!tokenCommand.isBlank() && !token.isEmpty()) {
            throw new BadInputException(Texts.get("connect.both"), "");
        } else if (!token.isEmpty()) {
            form.token(TokenText.parse(token.reveal(), Texts.get("connect.token.source")));
        } else if (!tokenCommand.isBlank()) {
            form.tokenCommand(tokenCommand);
        } else if (hadCommand) {
            throw new BadInputException(Texts.get("connect.neither"), "");
        }
        if (!agentToken.isEmpty()) {
            form.agentToken(TokenText.parse(agentToken.reveal(), Texts.get("connect.weaker.source")));
        } else if (dropAgentToken) {
            form.agentToken(null);
        }
        return form.build();
    }
}
