package dev.keyturn.ui.shell;

import atlantafx.base.theme.Styles;
import dev.keyturn.ui.common.Placeholder;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.connect.CockroachDialog;
import dev.keyturn.ui.inventory.ScanHeader;
import dev.keyturn.ui.inventory.WatchController;
import dev.keyturn.ui.session.ViewContext;
import dev.keyturn.ui.settings.SharingDialogs;
import java.util.List;
import javafx.geometry.Pos;
import javafx.scene.control.Button;
import javafx.scene.layout.HBox;
import org.kordamp.ikonli.feather.Feather;

/** Builds what an administrator with nothing saved sees first. */
final class Welcome {
    private Welcome() {}

    static Placeholder of(ViewContext desk) {
        Button consul = Views.button(Texts.get("welcome.action"), desk.navigation()::addCluster, Styles.ACCENT);
        consul.setId("connect");
        HBox actions = new HBox(
                8, consul, Views.button(Texts.get("welcome.cockroach"), () -> CockroachDialog.open(desk, null)));
        actions.setAlignment(Pos.CENTER);
        HBox others = new HBox(
                8,
                Views.button(Texts.get("welcome.files"), () -> WatchController.open(desk, List.of()), Styles.FLAT),
                Views.button(Texts.get("welcome.import"), () -> SharingDialogs.take(desk), Styles.FLAT));
        others.setAlignment(Pos.CENTER);
        Placeholder welcome = new Placeholder();
        welcome.empty(Feather.SERVER, "welcome", actions, others);
        ScanHeader.acceptDrops(desk, welcome);
        return welcome;
    }
}
