// What a message says of the work before it. These are guesses from English wording.

const EXAMINED = 400;

const CONTINUE =
  /^(?:(?:ok(?:ay)?|yes|please|just|now)\W+)*(?:continue|go on|carry on|keep (?:going|working)|proceed|resume|finish(?: it| up)?|don't stop)(?:\W+(?:please|then|working|(?:from )?where you (?:left off|stopped)))*\W*$/;

const FRUSTRATED = new RegExp(
  [
    String.raw`\b(?:wtf|ffs|fuck\w*|shit\w*|damn\w*|dammit|ugh+|argh+|idiot\w*|frustrat\w+|what the hell)\b`,
    String.raw`\b(?:you are|you're|this is|that's|that is) (?:so |just |totally |completely )?(?:useless|stupid|terrible|ridiculous|wrong)\b`,
    String.raw`\bi (?:already |just )?(?:told|asked) you\b|\bi (?:already|just) said\b|\bhow many times (?:do|have|must) i\b`,
    String.raw`\bnot what i (?:asked|said|wanted|meant)\b|\bstill (?:broken|wrong|not working|doesn't work|does not work)\b`,
    String.raw`\byou (?:broke|keep|ignored|messed|still haven't)\b|\bwhy (?:do|would) you keep\b|\bare you (?:kidding|serious)\b`,
    String.raw`\bno,? no\b|\?!|!\?|\?{3}`,
  ].join('|'),
);

/** Code and quoted output are not the person's own words. */
function ownWords(text: string): string {
  return text
    .slice(0, EXAMINED)
    .replaceAll(/```[^]*?(?:```|(?![^]))|`[^`\n]*`|^>.*/gm, '')
    .replaceAll('’', "'")
    .trim()
    .toLowerCase();
}

export const saysContinue = (text: string): boolean => text.length < 80 && CONTINUE.test(text.trim().toLowerCase());

export const showsFrustration = (text: string): boolean => FRUSTRATED.test(ownWords(text));
