/** Keyturn and its libraries, as the installed runtime has them. */
open module dev.keyturn {
    requires java.logging;
    requires java.naming;
    requires java.sql;
    requires javafx.controls;
    requires javafx.fxml;
    requires jdk.charsets;
    requires jdk.crypto.ec;
    requires jdk.httpserver;
    requires jdk.net;

    uses org.kordamp.ikonli.IkonHandler;

    provides org.kordamp.ikonli.IkonHandler with
            org.kordamp.ikonli.IkonliIkonResolver,
            org.kordamp.ikonli.feather.FeatherIkonHandler;
}
