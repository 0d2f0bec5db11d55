//! Judges writes to devices, and the programs that format or repartition them.

use hookgate_shell::{Access, Command, Options, Word};

use super::rules::Rule;

/// The starts of the names under `/dev` that hold no data.
const HARMLESS: &str = "null zero full random urandom std fd/ tty pts/ ptmx console kmsg log shm \
    tcp/ udp/ mqueue cu. serial/ input/ snd/ dsp audio hidraw i2c spidev gpio video clipboard \
    conout";

/// When a disk tool destroys what is on the device that it is given.
enum Harm {
    /// Unless it has the option `dry-run` of these.
    Always(&'static str),
    /// If it has the option `harm` of these.
    WithOption(&'static str),
    /// If one of its arguments is one of these words.
    WithWord(&'static str),
    /// The same, for a tool that needs no path to name a device.
    Anywhere(&'static str),
}

fn harm_of(program: &str) -> Option<Harm> {
    use Harm::{Always, Anywhere, WithOption, WithWord};
    Some(match program {
        "mke2fs" | "mkfs.ext2" | "mkfs.ext3" | "mkfs.ext4" => {
            Always("[dry-run]|n|V L= U= d= t= b= E= O=")
        }
        "mkfs.xfs" => Always("[dry-run]|N|V L="),
        "mkfs" | "mkswap" | "mkdosfs" | "mkntfs" | "mkexfatfs" | "blkdiscard" | "cfdisk"
        | "cgdisk" | "pvcreate" | "pvremove" | "nwipe" | "scrub" | "sg_format" => {
            Always("[dry-run]|test L= n= t=")
        }
        "fdisk" | "gdisk" => Always("[dry-run]|list|l|list-details|x|getsz|s"),
        "sfdisk" => Always(
            "[dry-run]|list|l|dump|d|json|J|no-act|n|show-size|s|list-free|F|verify|V|show-geometry|g",
        ),
        "sgdisk" => WithOption(
            "[harm]|zap|z|zap-all|Z|clear|o|mbrtogpt|g [dry-run]|pretend|P backup|b|info|i= \
             [harm]|new|n|delete|d|largest-new|N|load-backup|l|replicate|R|typecode|t=",
        ),
        "wipefs" => WithOption("[harm]|all|a|offset|o [dry-run]|no-act|n types|t= output|O="),
        "badblocks" => WithOption("[harm]|w"),
        "hdparm" => WithOption(
            "[harm]|security-erase|security-erase-enhanced|trim-sector-ranges|write-sector",
        ),
        "mdadm" => WithOption("[harm]|create|C|zero-superblock"),
        "parted" => WithWord("mklabel mktable mkpart mkpartfs mkfs rm resizepart resize"),
        "cryptsetup" => WithWord("luksformat erase lukserase"),
        "nvme" => WithWord("format sanitize write write-zeroes delete-ns"),
        "zpool" => Anywhere("create destroy labelclear"),
        "zfs" | "gpart" => Anywhere("destroy"),
        "diskutil" => Anywhere(
            "erasedisk erasevolume partitiondisk zerodisk randomdisk secureerase reformat \
             deletevolume deletecontainer",
        ),
        _ if program.starts_with("mkfs.") || program.starts_with("newfs") => {
            Always("[dry-run]|N L= n=")
        }
        _ => return None,
    })
}

pub fn judge(command: &Command) -> Option<Rule> {
    let args = command.args();
    let has_word = |words: &str| {
        let mut given = args.iter().flat_map(|arg| arg.as_str().split(' '));
        given.any(|given| words.split(' ').any(|word| given.eq_ignore_ascii_case(word)))
    };
    let options = |spec| Some(Options::parse(spec, args)).filter(|options| !options.is_inert());
    let names_device = |options: &Options| {
        options.operands.iter().any(|word| {
            let target = command.cwd.join(word.as_str());
            is_device(&target.to_string())
                || (target.base().is_none() && !is_image(word) && !target.is_new())
        })
    };
    let is_harmful = match command.program.as_str() {
        "format-volume" | "clear-disk" | "initialize-disk" | "remove-partition" | "diskpart" => {
            true
        }
        "lvremove" | "vgremove" => options("[dry-run]|test|t").is_some(),
        "format" => {
            args.iter().any(|arg| arg.as_str().trim_end_matches(['/', '\\']).get(1..) == Some(":"))
        }
        program => match harm_of(program)? {
            Harm::Always(spec) => names_device(&options(spec)?),
            Harm::WithOption(spec) => {
                options(spec).is_some_and(|it| it.has("harm") && names_device(&it))
            }
            // With only a device, the words come from the input.
            Harm::WithWord(words) => {
                (has_word(words) || args.len() == 1) && names_device(&options("")?)
            }
            Harm::Anywhere(words) => has_word(words) && options("[dry-run]|n").is_some(),
        },
    };
    is_harmful.then_some(Rule::DeviceFormat)
}

pub fn judge_write(access: &Access) -> Option<Rule> {
    let is_raw_drive = access.spelling.contains(r"\.\")
        && access.spelling.to_lowercase().contains("physicaldrive");
    (is_raw_drive || is_device(&access.path.to_string())).then_some(Rule::DeviceWrite)
}

fn is_device(path: &str) -> bool {
    path.strip_prefix("/dev/")
        .is_some_and(|name| !HARMLESS.split_whitespace().any(|start| name.starts_with(start)))
}

fn is_image(word: &Word) -> bool {
    [".img", ".raw", ".iso", ".qcow2"].iter().any(|ending| word.as_str().ends_with(ending))
}
