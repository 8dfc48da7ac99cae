package dev.keyturn.ui.shell;

import dev.keyturn.cert.inventory.view.ItemFilter;
import dev.keyturn.cluster.route.HostAccess;
import dev.keyturn.cluster.route.HostRule;
import dev.keyturn.cluster.route.NodeAddress;
import dev.keyturn.token.audit.TokenTask;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.ui.authorities.AuthoritiesController;
import dev.keyturn.ui.authorities.ImportDialog;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Dialogs;
import dev.keyturn.ui.connect.ConnectionDialog;
import dev.keyturn.ui.connect.ConsulDialog;
import dev.keyturn.ui.expiry.ExpiryController;
import dev.keyturn.ui.rotations.Wizards;
import dev.keyturn.ui.services.ServicesController;
import dev.keyturn.ui.session.ClusterCa;
import dev.keyturn.ui.session.Navigation;
import dev.keyturn.ui.session.Page;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.TaskView;
import dev.keyturn.ui.session.ViewContext;
import dev.keyturn.ui.settings.AdoptDialog;
import dev.keyturn.ui.settings.HostRuleController;
import dev.keyturn.ui.settings.SharingDialogs;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Opens the views, dialogs and wizards that one view asks for. */
final class Navigator implements Navigation {
    final ViewContext desk;
    final Pages pages;
    private final ShellController shell;
    private final Session session;

    Navigator(ShellController shell, Session session, Dialogs dialogs, boolean demo) {
        this.shell = shell;
        this.session = session;
        this.desk = new ViewContext(session, dialogs, this);
        this.pages = new Pages(desk, demo);
    }

    @Override
    public void show(Page page) {
        shell.show(page);
    }

    @Override
    public void show(String cluster, Page page, String item) {
        session.choose(cluster);
        show(page);
        pages.view(page).reveal(item);
    }

    @Override
    public void addCluster() {
        ConsulDialog.open(desk, null);
    }

    @Override
    public void open(TaskView view) {
        Page origin = shell.task
                .inFront()
                .flatMap(any -> shell.task.open())
                .map(TaskSlot.Open::origin)
                .orElse(shell.chosen);
        shell.task.put(new TaskSlot.Open(
                view,
                desk.cluster(),
                origin,
                shell.task.inFront().filter(front -> !front.hasStarted()).isPresent()));
        shell.select(Page.ROTATIONS);
    }

    @Override
    public void close(TaskView view) {
        shell.task.open().filter(open -> open.view().equals(view)).ifPresent(open -> {
            boolean inFront = shell.task.inFront().isPresent();
            shell.task.discard();
            if (inFront && open.isRemedy()) {
                shell.resumeTask();
            } else if (inFront) {
                show(open.origin());
            }
        });
    }

    @Override
    public void setAside(TaskView view) {
        shell.task.open().filter(open -> open.view().equals(view)).ifPresent(open -> show(open.origin()));
    }

    @Override
    public void scanTokens() {
        show(Page.TOKENS);
        pages.tokens().scan();
    }

    @Override
    public void auditTokens(String words) {
        show(Page.TOKENS);
        pages.tokens().audit(words);
    }

    void admitNode() {
        show(Page.JOIN);
        pages.join.create();
    }

    @Override
    public void editCluster() {
        session.chosenCluster().ifPresent(cluster -> ConnectionDialog.edit(desk, cluster));
    }

    @Override
    public void showExpiry(ItemFilter.Sort sort) {
        show(Page.EXPIRY);
        ((ExpiryController) pages.view(Page.EXPIRY)).showOnly(sort);
    }

    @Override
    public void scanForGhosts(String cluster) {
        show(cluster, Page.SERVICES, "");
        pages.view(Page.SERVICES).refresh();
    }

    @Override
    public void rotate(List<ListedToken> several) {
        Wizards.rotate(desk, several);
    }

    @Override
    public void rotateOlderThan(Duration age) {
        Wizards.rotateOlderThan(desk, age);
    }

    @Override
    public void begin(TokenTask task, List<ListedToken> tokens) {
        Wizards.begin(desk, task, tokens);
    }

    @Override
    public void offerOwnTokens(String cluster) {
        shell.ownTokens.offer(cluster);
    }

    @Override
    public void importAuthority() {
        ImportDialog.open(desk, () -> {
            // Whatever has asked for the CA stays in front.
            if (!desk.dialogs().isOpen() && shell.task.inFront().isEmpty() && shell.chosen != Page.OVERVIEW) {
                show(Page.AUTHORITIES);
                ((AuthoritiesController) pages.view(Page.AUTHORITIES)).showSigningKeys();
            }
        });
    }

    @Override
    public void editHostAccess(NodeAddress node) {
        List<HostRule> rules = session.hosts.get().of(desk.cluster());
        HostRuleController.open(desk, HostAccess.ruleFor(rules, node.id()).orElse(null), node);
    }

    @Override
    public void fixHostAccess(List<String> nodes) {
        String cluster = desk.cluster();
        List<HostRule> rules = session.hosts.get().of(cluster);
        Runnable showNodes = () -> show(cluster, Page.NODES, "");
        if (rules.size() <= 1) {
            HostRuleController.open(desk, rules.isEmpty() ? null : rules.get(0), null);
            return;
        }
        BackgroundTask.once(
                () -> session.workspace.hosts().rulesFor(cluster, nodes),
                theirs -> {
                    if (theirs.size() == 1) {
                        HostRuleController.open(desk, theirs.get(0), null);
                    } else {
                        showNodes.run();
                    }
                },
                failure -> showNodes.run());
    }

    @Override
    public void addHostAccess() {
        HostRuleController.open(desk, null, null);
    }

    @Override
    public void createOwnTokens() {
        AdoptDialog.open(desk, desk.cluster());
    }

    @Override
    public void approveCommands() {
        SharingDialogs.approve(desk, desk.cluster(), () -> {});
    }

    @Override
    public void renew(String cluster, List<String> nodes, @Nullable String certificate) {
        session.choose(cluster);
        Wizards.renew(desk, nodes, certificate, null);
    }

    @Override
    public void renewExpired() {
        Wizards.renew(desk, List.of("*"), null, Duration.ofDays(1));
    }

    @Override
    public void renewCa(String cluster) {
        session.choose(cluster);
        Wizards.renewCa(desk);
    }

    @Override
    public void lockOut(String node) {
        Wizards.lockOut(desk, node);
    }

    @Override
    public void rotateGossipKey() {
        Wizards.rotateGossipKey(desk);
    }

    @Override
    public void rollOver(ClusterCa ca) {
        session.choose(ca.cluster());
        Wizards.rollOver(desk, ca.kind());
    }

    @Override
    public void lock() {
        shell.lock();
    }

    @Override
    public void showGhosts(String cluster) {
        show(cluster, Page.SERVICES, "");
        ((ServicesController) pages.view(Page.SERVICES)).scanUnlessShown();
    }
}
