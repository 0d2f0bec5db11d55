use hookgate_shell::{plain_words, quote};

#[test]
fn a_quoted_word_reads_back_as_itself() {
    for word in ["a", "", "a b", "it's", "$(x) `y` \\ \"", "*", "~", "a=b", "é\n#"] {
        let command = crate::analyze(&format!("x {}", quote(word))).commands.remove(0);
        assert_eq!(command.args().iter().map(|arg| arg.known()).collect::<Vec<_>>(), [Some(word)]);
    }
    assert_eq!(quote("/usr/bin/a-b"), "/usr/bin/a-b");
}

#[test]
fn only_a_plain_command_can_do_without_a_shell() {
    assert_eq!(plain_words(" a 'b c' \"d\"e --f=g ''\n").unwrap(), ["a", "b c", "de", "--f=g", ""]);
    for line in [
        "", "a $b", "a \"$b\"", "a > b", "a; b", "a\nb", "A=1 b", "cd a", "if", "a *", "a ~",
        "a 'b",
    ] {
        assert_eq!(plain_words(line), None, "{line}");
    }
}
