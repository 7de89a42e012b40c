package io.tieredstore.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class LinksTest {
    @ParameterizedTest
    @MethodSource("io.tieredstore.manual.Page#all")
    void links_leadToFilesAndHeadings(Page page) {
        assertThat(broken(page)).as("broken links in %s", page).isEmpty();
    }

    @Test
    void missingFileOrHeading_isFound() {
        Page page = Page.of(
                Page.ROOT.resolve("x.md"),
                "# Here\n[a](#here) [b](#there) [c](README.md#nowhere) ![d](none.png) [e](LICENSE)");

        assertThat(broken(page)).containsExactly("#there", "README.md#nowhere", "none.png");
    }

    @Test
    void readme_linksToEveryPage() throws IOException {
        Page readme = Page.read(Page.ROOT.resolve("README.md"));
        List<Path> linked =
                targets(readme).map(target -> fileOf(readme, target)).toList();

        assertThat(Page.all().stream().map(Page::file).filter(file -> !linked.contains(file)))
                .containsExactly(readme.file());
    }

    private static List<String> broken(Page page) {
        return targets(page)
                .filter(target -> !exists(page, target))
                .map(URI::toString)
                .toList();
    }

    private static Stream<URI> targets(Page page) {
        return Stream.concat(
                        page.nodes(Link.class).map(Link::getDestination),
                        page.nodes(Image.class).map(Image::getDestination))
                .map(URI::create)
                .filter(target -> !target.isAbsolute());
    }

    private static Path fileOf(Page page, URI target) {
        return target.getPath().isEmpty()
                ? page.file()
                : page.file().resolveSibling(target.getPath()).normalize();
    }

    private static boolean exists(Page page, URI target) {
        Path file = fileOf(page, target);
        boolean here = file.equals(page.file());
        return (here || Files.exists(file))
                && (target.getFragment() == null
                        || (here ? page : Page.read(file)).anchors().contains(target.getFragment()));
    }
}
