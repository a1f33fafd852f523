const NOTES_HZ = [660, 880];
const NOTE_S = 0.12;
const FADE_S = 0.35;

let audio: AudioContext | undefined;

/** Two soft rising notes. */
export function chime(): void {
  audio ??= new AudioContext();
  void audio.resume();
  for (const [index, frequency] of NOTES_HZ.entries()) {
    const start = audio.currentTime + index * NOTE_S;
    const volume = new GainNode(audio);
    volume.gain.setValueAtTime(0.12, start).exponentialRampToValueAtTime(0.001, start + FADE_S);
    const tone = new OscillatorNode(audio, { frequency });
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + FADE_S);
  }
}
