//! The programs that read, write, move or delete the files named in their arguments.

use crate::AccessKind::{self, Delete, Link, Metadata, Move, Read, Write};

/// How a program uses files.
///
/// In its [options](crate::Options), `input`, `output` and `load` name a file that is read, written
/// or run, and `into` the folder to copy to. `script` takes the place of the first operand, and
/// `in-place` turns reading into writing. `recursive` and `dry-run` mean what they say.
#[derive(Clone, Copy)]
pub struct Usage {
    pub options: &'static str,
    pub operands: Operands,
}

/// What the operands are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operands {
    /// No files.
    Other,
    /// Files that are all used in this way.
    All(AccessKind),
    /// The same, each with all that is under it.
    Trees(AccessKind),
    /// A pattern, a script or a mode, and then files.
    AfterScript(AccessKind),
    /// Sources, used in this way, and then their destination.
    Transfer(AccessKind),
    /// An input and an output.
    Pair,
    /// `if=` and `of=`.
    Keyed,
}

use Operands::{AfterScript, All, Keyed, Other, Pair, Transfer, Trees};

const RSYNC: &str = "recursive|r|archive|a|dirs|d dry-run|n|list-only rsh|e= exclude= include= filter|f= \
    [delete]|delete|del|delete-before|delete-during|delete-delay|delete-after|delete-excluded \
    remove-source-files [input]|exclude-from|include-from|files-from|password-file= [output]|log-file= \
    link-dest= compare-dest= copy-dest= backup|b backup-dir= chmod= chown= port= timeout= bwlimit= suffix= \
    rsync-path= max-size= min-size= max-delete= temp-dir|T= partial partial-dir= info= out-format= B= M=";

/// How `program` uses files, if it is known to.
pub fn usage(program: &str) -> Option<Usage> {
    let (operands, options) = match program {
        "rm" | "srm" => (All(Delete), "recursive|r|R"),
        "rimraf" | "del-cli" => (Trees(Delete), "dry-run"),
        "unlink" | "rmdir" => (All(Delete), ""),
        "trash" | "trash-put" => (Trees(Move), ""),
        "shred" => (All(Write), "iterations|n= size|s= random-source= [remove]|u remove?"),
        "truncate" => (All(Write), "size|s= reference|r="),
        "fallocate" => (All(Write), "length|l= offset|o="),
        "sponge" | "sudoedit" | "vi" | "vim" | "nvim" | "nano" | "emacs" | "ed" | "ex"
        | "dos2unix" | "unix2dos" => (All(Write), "c= S= u="),
        "touch" => (All(Metadata), "date|d= reference|r= t="),
        "mkdir" | "mkfifo" => (All(Metadata), "mode|m="),
        "chmod" => (AfterScript(Metadata), "recursive|R [script]|reference= [script]|r|w|x"),
        "chown" | "chgrp" | "chflags" => (AfterScript(Metadata), "recursive|R [script]|reference="),
        "chattr" => (AfterScript(Metadata), "recursive|R [script]|i|a"),
        "setfacl" => (All(Metadata), "recursive|R modify|m= remove|x= set="),
        "cp" => (
            Transfer(Read),
            "recursive|r|R|archive|a [into]|target-directory|t= [exact]|no-target-directory|T suffix|S= [link]|link|l [symbolic]|symbolic-link|s",
        ),
        "mv" => {
            (Transfer(Move), "[into]|target-directory|t= [exact]|no-target-directory|T suffix|S=")
        }
        "ln" | "link" => (
            Transfer(Link),
            "symbolic|s [into]|target-directory|t= [exact]|no-target-directory|T suffix|S=",
        ),
        "install" => (
            Transfer(Read),
            "[into]|target-directory|t= [exact]|T mode|m= owner|o= group|g= directory|d",
        ),
        "scp" => (Transfer(Read), "recursive|r [input]|i|F= P= o= J= l= c= S="),
        "rsync" => (Transfer(Read), RSYNC),
        "ddrescue" => (Pair, "b= c= r= i= o= s="),
        "dd" | "dcfldd" | "dc3dd" => (Keyed, ""),
        "sed" => (
            AfterScript(Read),
            "in-place|i|I? [script]|expression|e= [load]|file|f= line-length|l=",
        ),
        "grep" | "zgrep" => (
            AfterScript(Read),
            "recursive|r|R [script]|regexp|e= [load]|file|f= max-count|m= A= B= C= context= include= exclude= exclude-dir= d= D=",
        ),
        "rg" | "ag" | "ack" => (
            AfterScript(Read),
            "[script]|regexp|e= [script]|files glob|g= iglob= type|t= type-not|T= max-count|m= A= B= C= context= replace|r= max-depth|d= j= M= sort=",
        ),
        "jq" | "yq" => (AfterScript(Read), "[load]|from-file|f= in-place|inplace|i indent= L="),
        "sd" => (AfterScript(Write), ""),
        "head" | "tail" => (All(Read), "lines|n= bytes|c= pid= s="),
        "sort" | "shuf" => (All(Read), "output|o= key|k= field-separator|t= S= T="),
        "cut" => (All(Read), "delimiter|d= fields|f= characters|c= bytes|b="),
        "base64" | "base32" => (All(Read), "wrap|w= output|o="),
        "diff" => (All(Read), "recursive|r unified? U= C= exclude|x= I="),
        "uniq" => (Pair, "f= s= w="),
        "xxd" => (Pair, "l= s= c= g= -ps"),
        "iconv" => (All(Read), "from-code|f= to-code|t= output|o="),
        "less" | "more" | "bat" | "batcat" | "nl" | "wc" | "od" | "hexdump" | "strings" | "cmp"
        | "comm" | "paste" | "join" | "rev" | "fold" | "fmt" | "column" | "expand" | "pr"
        | "pv" | "zcat" | "view" | "md5sum" | "sha1sum" | "sha256sum" | "sha512sum" | "shasum"
        | "cksum" => (All(Read), ""),
        "gzip" | "gunzip" | "bzip2" | "xz" => {
            (All(Move), "recursive|r [keep]|keep|k|stdout|c|list|l|test|t")
        }
        "zip" => (Trees(Read), "x= i="),
        "tar" => (
            Trees(Read),
            "[archive]|file|f= [into]|directory|C= extract|get|x create|c|append|r|update|u exclude= remove-files",
        ),
        "unzip" => (All(Read), "[into]|d= [keep]|l|p|t|v"),
        "patch" => (Pair, "input|i= output|o= strip|p= directory|d= dry-run"),
        "curl" => (
            Other,
            "output|o|dump-header|D|cookie-jar|c= [input]|upload-file|T|config|K= [data]|data|d|data-binary|form|F|json= [named]|remote-name|O [into]|output-dir= H= X= u= A= w= e= m= x= b=",
        ),
        "wget" => (
            Other,
            "[output]|output-document|O|output-file|o= [input]|input-file|i|post-file= [into]|directory-prefix|P=",
        ),
        "openssl" => (Other, "[input]|-in|-key= [output]|-out|-keyout="),
        "tr" => (Other, ""),
        _ => return None,
    };
    Some(Usage { options, operands })
}
