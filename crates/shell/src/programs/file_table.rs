//! The programs that read, write, move or delete the files named in their arguments.

use crate::AccessKind::{self, Delete, Link, Metadata, Move, Read, Write};

/// How a program uses files.
///
/// The names of its [options](crate::Options) say what they mean:
///
/// - `input`, `output`, `load`: a file that is read, written or run. `data` may name one after `@`.
/// - `into`: the folder to copy or to unpack to.
/// - `script`, `patterns`, `load`: it takes the place of the first operand.
/// - `code`, `ex`: a command for a shell, or for an editor.
/// - `in-place`, `keep`, `remove`: the operands are written, only read, or deleted afterwards.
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
    /// Files that are deleted.
    Removed,
    /// Two files, each used in its way.
    Pair(AccessKind, AccessKind),
    /// The members of an archive.
    Archived,
    /// An archive that is written, and then the trees that go into it.
    Packed,
    /// Archives that are unpacked.
    Unpacked,
    /// Web addresses, which may be saved under their last names.
    Addresses,
    /// `if=` and `of=`.
    Keyed,
}

use Operands::{
    Addresses, AfterScript, All, Archived, Keyed, Other, Packed, Pair, Removed, Transfer, Trees,
    Unpacked,
};

const RSYNC: &str = "recursive|r|archive|a|dirs|d dry-run|n|list-only rsh|e= exclude= include= \
    filter|f= \
    [delete]|delete|del|delete-before|delete-during|delete-delay|delete-after|delete-excluded \
    remove-source-files [input]|exclude-from|include-from|files-from|password-file= \
    [output]|log-file= link-dest= compare-dest= copy-dest= backup|b backup-dir= chmod= chown= \
    port= timeout= bwlimit= suffix= rsync-path= max-size= min-size= max-delete= temp-dir|T= \
    partial partial-dir= info= out-format= B= M=";

/// How `program` uses files, if it is known to.
pub fn usage(program: &str) -> Option<Usage> {
    let (operands, options) = match program {
        "unlink" => (Removed, ""),
        "rm" | "srm" => (Removed, "recursive|r|R"),
        "rimraf" | "del-cli" => (Trees(Delete), "dry-run"),
        "rmdir" => (All(Delete), ""),
        "trash" | "trash-put" => (Trees(Move), ""),
        "shred" => (All(Write), "iterations|n= size|s= random-source= [remove]|u remove?"),
        "truncate" => (All(Write), "size|s= reference|r="),
        "fallocate" => (All(Write), "length|l= offset|o="),
        "sponge" | "sudoedit" | "vi" | "vim" | "nvim" | "nano" | "emacs" | "ed" | "ex"
        | "dos2unix" | "unix2dos" => (All(Write), "[ex]|c|cmd= [load]|S= u="),
        "touch" => (All(Metadata), "date|d= reference|r= t="),
        "mkdir" | "mkfifo" => (All(Metadata), "mode|m="),
        "chmod" => (AfterScript(Metadata), "recursive|R [script]|reference= [script]|r|w|x"),
        "chown" | "chgrp" | "chflags" => (AfterScript(Metadata), "recursive|R [script]|reference="),
        "chattr" => (AfterScript(Metadata), "recursive|R [script]|i|a"),
        "setfacl" => (All(Metadata), "recursive|R modify|m= remove|x= set="),
        "cp" => (
            Transfer(Read),
            "recursive|r|R|archive|a [into]|target-directory|t= [exact]|no-target-directory|T \
             suffix|S= [link]|link|l [symbolic]|symbolic-link|s",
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
        "ddrescue" => (Pair(Read, Write), "b= c= r= i= o= s="),
        "dd" | "dcfldd" | "dc3dd" => (Keyed, ""),
        "sed" => (
            AfterScript(Read),
            "in-place|i|I? [script]|expression|e= [load]|file|f= line-length|l=",
        ),
        "grep" | "zgrep" => (
            AfterScript(Read),
            "recursive|r|R [script]|regexp|e= [patterns]|file|f= max-count|m= A= B= C= context= \
             include= exclude= exclude-dir= d= D=",
        ),
        "rg" | "ag" | "ack" => (
            AfterScript(Read),
            "[script]|regexp|e= [script]|files glob|g= iglob= type|t= type-not|T= type-add= \
             max-count|m= A= B= C= context= replace|r= max-depth|d= j= M= sort=",
        ),
        "jq" | "yq" => (AfterScript(Read), "[load]|from-file|f= in-place|inplace|i indent= L="),
        "sd" => (AfterScript(Write), ""),
        "head" | "tail" => (All(Read), "lines|n= bytes|c= pid= s="),
        "sort" | "shuf" => (All(Read), "output|o= key|k= field-separator|t= S= T="),
        "cut" => (All(Read), "delimiter|d= fields|f= characters|c= bytes|b="),
        "base64" | "base32" => (All(Read), "wrap|w= output|o="),
        "diff" => (All(Read), "recursive|r unified? U= C= exclude|x= I="),
        "uniq" => (Pair(Read, Write), "f= s= w="),
        "xxd" => (Pair(Read, Write), "l= s= c= g= -ps"),
        "iconv" => (All(Read), "from-code|f= to-code|t= output|o="),
        "less" | "more" | "bat" | "batcat" | "nl" | "wc" | "od" | "hexdump" | "strings" | "cmp"
        | "comm" | "paste" | "join" | "rev" | "fold" | "fmt" | "column" | "expand" | "pr"
        | "pv" | "zcat" | "view" | "md5sum" | "sha1sum" | "sha256sum" | "sha512sum" | "shasum"
        | "cksum" => (All(Read), ""),
        "gzip" | "gunzip" | "pigz" | "bzip2" | "bunzip2" | "xz" | "unxz" => {
            (All(Move), "recursive|r [keep]|keep|k|stdout|c|list|l|test|t")
        }
        "zstd" | "unzstd" => (All(Read), "recursive|r output|o= [remove]|rm"),
        "zip" => (Packed, "x= i="),
        "tar" => (
            Archived,
            "[archive]|file|f= [into]|directory|C= extract|get|x create|c|append|r|update|u \
             exclude= remove-files [code]|to-command|checkpoint-action|use-compress-program|I=",
        ),
        "unzip" => (Unpacked, "[into]|d= [keep]|l|p|t|v"),
        "patch" => (Pair(Write, Read), "input|i= output|o= strip|p= directory|d= dry-run"),
        "curl" => (
            Addresses,
            "output|o|dump-header|D|cookie-jar|c= [input]|upload-file|T|config|K= \
             [data]|data|d|data-binary|form|F|json= [named]|remote-name|O [into]|output-dir= H= \
             X= u= A= w= e= m= x= b=",
        ),
        "wget" => (
            Addresses,
            "[output]|output-document|O|output-file|o= [input]|input-file|i|post-file= \
             [into]|directory-prefix|P=",
        ),
        "invoke-webrequest" | "invoke-restmethod" | "iwr" | "irm" => {
            (Other, "[output]|-OutFile|-outfile= [input]|-InFile|-infile=")
        }
        "openssl" => (Other, "[input]|-in|-key= [output]|-out|-keyout="),
        "tr" => (Other, ""),
        _ => return None,
    };
    Some(Usage { options, operands })
}
